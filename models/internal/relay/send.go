package relay

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/secret"
	"github.com/claimgrid/claimgrid/models/internal/tokens"
	"github.com/claimgrid/claimgrid/models/internal/web"
	"github.com/claimgrid/claimgrid/trace"
)

// maxMessage is the number of characters kept of a server's error message, name or finish reason.
const maxMessage = 500

// A Line is the end of every online chain: one attempt at a provider. What
// comes back has been checked, and cleared of secrets.
type Line struct {
	Life    *Lifetime
	Caller  endpoint.Caller
	Secrets []string
	Timeout time.Duration
	Local   bool // the model runs on this machine
}

// Send is a Sender. Only the timeout interrupts it, or the end of the run if it is Local.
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
	ctx, done := l.Life.request(l.Local, l.Timeout)
	defer done()
	response, err := l.Caller.Call(web.WithTexts(ctx, len(request.Texts)), request)
	switch {
	case err == nil:
		return l.accept(job, response)
	case errors.Is(context.Cause(ctx), ErrClosed):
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
	failure.Message = strings.TrimSuffix(oneLine(secret.FromError(failure.Message, l.Secrets...)), ".")

	verdicts := map[endpoint.Cause]endpoint.Finish{endpoint.Oversized: endpoint.TooLong, endpoint.Blocked: endpoint.Filtered}
	if finish, ok := verdicts[failure.Cause]; ok && len(job.Inputs) == 1 {
		answer := endpoint.Answer{Finish: finish, Text: failure.Message}
		return []Result{{Answer: answer, Origin: trace.Endpoint, uncounted: failure.MaybePaid}}, nil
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
		answer.Text, answer.Reasoning = l.clean(answer.Text), l.clean(answer.Reasoning)
		answer.Served, answer.Reason = oneLine(l.clean(answer.Served)), oneLine(l.clean(answer.Reason))
		if err := cache.Check(job.Kind, answer); err != nil {
			return nil, malformed("%v", err)
		}
		if n := len(answer.Vector); n > 0 {
			if dimensions > 0 && n != dimensions {
				return nil, malformed("it has vectors of %d and of %d dimensions", dimensions, n)
			}
			dimensions = n
		}
		results[i] = resultOf(job, job.Inputs[i], answer)
	}
	if response.BatchTokens > 0 {
		for i := range results {
			results[i].billed, results[i].uncounted = trace.Usage{}, false
		}
		results[0].billed.InputTokens = response.BatchTokens
	}
	return results, nil
}

// resultOf estimates the tokens that the server has not counted.
func resultOf(job Job, input Input, answer endpoint.Answer) Result {
	answer.PromptCut = job.ShowsCut(answer)
	result := Result{Answer: answer, Origin: trace.Endpoint}
	if answer.Finish != endpoint.TooLong {
		if answer.InputTokens == 0 {
			result.InputTokens, result.uncounted = input.Tokens, true
		}
		if job.Kind == endpoint.Chat && answer.OutputTokens == 0 && answer.Text+answer.Reasoning != "" {
			result.OutputTokens, result.uncounted = tokens.Estimate(answer.Text)+tokens.Estimate(answer.Reasoning), true
		}
	}
	result.billed = result.Usage()
	return result
}

func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return fmt.Sprintf("%.*s", maxMessage, strings.ToValidUTF8(strings.Join(words, " "), "\uFFFD"))
}

// clean makes a text what it will be after a trip through an export.
func (l Line) clean(text string) string {
	return strings.ToValidUTF8(secret.FromReply(text, l.Secrets...), "\uFFFD")
}
