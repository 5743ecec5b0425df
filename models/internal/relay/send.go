package relay

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/modelcache/store"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/secret"
	"github.com/claimgrid/claimgrid/models/internal/tokens"
	"github.com/claimgrid/claimgrid/trace"
)

// maxMessage is the number of characters kept of a server's error message.
const maxMessage = 500

// A Line is the end of every online chain: one attempt at a provider. What
// comes back has been checked, and cleared of the API key.
type Line struct {
	Life    *Lifetime
	Caller  endpoint.Caller
	APIKey  string
	Timeout time.Duration
}

// Send is a Sender. Only the timeout or the end of the run interrupts it.
func (l Line) Send(ctx context.Context, job Job) ([]Result, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	request := endpoint.Request{Kind: job.Kind, Body: job.Body}
	if job.Kind != endpoint.Chat {
		for _, input := range job.Inputs {
			request.Texts = append(request.Texts, input.Text)
		}
	}
	ctx, cancel := context.WithTimeout(l.Life.sending, l.Timeout)
	defer cancel()
	response, err := l.Caller.Call(ctx, request)
	switch {
	case err == nil:
		return l.accept(job, response)
	case l.Life.sending.Err() != nil:
		return nil, ErrClosed
	case fault.EndsRun(err):
		return nil, err
	case ctx.Err() != nil && !hasCause(err, endpoint.Unreachable):
		return nil, &endpoint.Error{Message: fmt.Sprintf("no reply within %v: raise the model's timeout or lower its concurrency", l.Timeout), MaybePaid: true}
	}
	return l.explain(job, err)
}

// explain cleans an error, and turns the server's verdict on a lone input into an answer.
func (l Line) explain(job Job, err error) ([]Result, error) {
	failure := endpoint.Error{Message: err.Error()}
	if typed, ok := errors.AsType[*endpoint.Error](err); ok {
		failure = *typed
	}
	words := strings.FieldsFunc(secret.FromError(failure.Message, l.APIKey), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	failure.Message = strings.TrimSuffix(fmt.Sprintf("%.*s", maxMessage, strings.ToValidUTF8(strings.Join(words, " "), "\uFFFD")), ".")

	verdicts := map[endpoint.Cause]endpoint.Finish{endpoint.Oversized: endpoint.TooLong, endpoint.Blocked: endpoint.Filtered}
	if finish, ok := verdicts[failure.Cause]; ok && len(job.Inputs) == 1 {
		return []Result{{Answer: endpoint.Answer{Finish: finish, Text: failure.Message}, Origin: trace.Endpoint}}, nil
	}
	return nil, &failure
}

func (l Line) accept(job Job, response endpoint.Response) ([]Result, error) {
	malformed := func(format string, args ...any) error {
		return &endpoint.Error{Message: "the server's reply is malformed: " + fmt.Sprintf(format, args...), MaybePaid: true}
	}
	if len(response.Answers) != len(job.Inputs) {
		return nil, malformed("it has %d answers for %d inputs", len(response.Answers), len(job.Inputs))
	}
	results, dimensions := make([]Result, len(job.Inputs)), 0
	for i, answer := range response.Answers {
		if err := store.Check(job.Kind, answer); err != nil {
			return nil, malformed("%v", err)
		}
		if n := len(answer.Vector); n > 0 {
			if dimensions > 0 && n != dimensions {
				return nil, malformed("it has vectors of %d and of %d dimensions", dimensions, n)
			}
			dimensions = n
		}
		answer.Text, answer.Reasoning = l.clean(answer.Text), l.clean(answer.Reasoning)
		if answer.InputTokens == 0 {
			answer.InputTokens = job.Inputs[i].Tokens
			if answer.OutputTokens == 0 {
				answer.OutputTokens = tokens.Estimate(answer.Text) + tokens.Estimate(answer.Reasoning)
			}
		}
		results[i] = Result{Answer: job.Judge(answer), Origin: trace.Endpoint}
		if response.BatchTokens <= 0 {
			results[i].billed = answer.InputTokens
		}
	}
	results[0].billed += max(response.BatchTokens, 0)
	return results, nil
}

// clean makes a text what it will be after a trip through an export.
func (l Line) clean(text string) string {
	return strings.ToValidUTF8(secret.FromReply(text, l.APIKey), "\uFFFD")
}
