// Package relay carries a model call from its caller to the server.
//
// Each policy is one wrapper around a Sender and knows nothing of the others.
// A cancelled context gives up the waiting, but not a request that has been
// sent: that one is paid for, so its reply is still stored.
package relay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// A Sender returns a result for each input of a job, or one error for them all.
type Sender func(ctx context.Context, job Job) ([]Result, error)

// A Wrapper adds one policy to a Sender.
type Wrapper func(next Sender) Sender

// Chain returns a Sender that passes through the wrappers, in order, to last.
func Chain(last Sender, wrappers ...Wrapper) Sender {
	for _, wrap := range slices.Backward(wrappers) {
		last = wrap(last)
	}
	return last
}

// A Job is a chat, or texts to embed with the same settings.
type Job struct {
	Model     string // its name in the config, for messages
	Identity  string // its name in the cache
	Kind      endpoint.Kind
	Body      []byte
	Inputs    []Input // with distinct keys; a chat has one, without text
	MaxOutput int     // a chat's cap on tokens, or zero
	Schema    []byte  // that a chat holds, if any
	Repeat    int     // a chat's number among those with the same body

	// Cell and Step say what a chat is for. Cell is empty for work that belongs to no cell.
	Cell, Step string

	// LeastTokens is the fewest that a chat's prompt can have.
	LeastTokens int

	// A server's count of the prompt shows that it was cut if it is at least CutFrom and less than CutBelow.
	CutFrom, CutBelow int

	// FixedWindow says that the keys cover the context window, so an input that was too long stays so.
	FixedWindow bool

	history *history // set by a Halt
}

// An Input is the part of a job that is cached under one key.
type Input struct {
	Key    cache.Key
	Text   string
	Tokens int // a cautious estimate
}

// A Result is the answer to one input, or the reason why there is none.
type Result struct {
	endpoint.Answer
	Origin trace.Origin
	Err    error

	billed    trace.Usage // this input's share of the tokens of its request
	uncounted bool        // they are not all by the server's count
}

// A Stop is the error of a call that was given up because the model is
// unusable or the budget is spent.
type Stop struct{ Reason string }

func (s *Stop) Error() string { return s.Reason }

// ErrNotCached is the error of an input that an offline run lacks.
var ErrNotCached = errors.New("the reply is not in the cache, and this run makes no calls")

// typicalReply is the length in tokens assumed of a reply that has no cap.
const typicalReply = 256

// ExpectedOutput is the number of tokens that the job is expected to generate.
func (j Job) ExpectedOutput() int {
	if j.Kind == endpoint.Chat && j.MaxOutput == 0 {
		return typicalReply
	}
	return j.MaxOutput
}

// ShowsCut reports whether the server made an answer from only a part of the
// prompt. Such a server does not always count a full window.
func (j Job) ShowsCut(answer endpoint.Answer) bool {
	return j.CutFrom <= answer.InputTokens && answer.InputTokens < j.CutBelow && answer.Finish != endpoint.TooLong
}

func (j Job) inputTokens() int {
	total := 0
	for _, input := range j.Inputs {
		total += input.Tokens
	}
	return total
}

func (j Job) with(inputs []Input) Job {
	j.Inputs = inputs
	return j
}

// only returns the job with the inputs at the given places.
func (j Job) only(places []int) Job {
	inputs := make([]Input, len(places))
	for i, place := range places {
		inputs[i] = j.Inputs[place]
	}
	return j.with(inputs)
}

// Each sends the job, and gives an error for them all to each of its inputs.
func (send Sender) Each(ctx context.Context, job Job) []Result {
	results, err := send(ctx, job)
	if err != nil {
		return failAll(job, err)
	}
	return results
}

// fill sends the inputs at some places of a job, if there are any, and puts their results in those places.
func (send Sender) fill(ctx context.Context, job Job, places []int, results []Result) {
	if len(places) == 0 {
		return
	}
	for i, result := range send.Each(ctx, job.only(places)) {
		results[places[i]] = result
	}
}

func failAll(job Job, err error) []Result {
	return slices.Repeat([]Result{{Err: err}}, len(job.Inputs))
}

func hasCause(err error, causes ...endpoint.Cause) bool {
	failure, ok := errors.AsType[*endpoint.Error](err)
	return ok && slices.Contains(causes, failure.Cause)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
