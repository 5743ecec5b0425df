package relay

import (
	"context"
	"fmt"
	"sync"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A Halt stops a model's calls once it is clear that none can succeed.
type Halt struct {
	notify func(string)
	outage *outage

	halted context.Context
	halt   context.CancelCauseFunc
	once   sync.Once
}

// NewHalt returns a Halt that calls notify when it takes effect.
func NewHalt(concurrency, retries int, notify func(string)) *Halt {
	h := &Halt{notify: notify, outage: &outage{
		strikes: concurrency + spareStrikes, attempts: 1 + retries, maxProbes: min(maxProbes, concurrency), changed: make(chan struct{}),
	}}
	h.halted, h.halt = context.WithCancelCause(context.Background())
	return h
}

// Wrap fails calls with a Stop once the model has halted, those that are
// waiting for their turn included. It goes outside the retries.
func (h *Halt) Wrap(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		if h.halted.Err() != nil {
			return nil, context.Cause(h.halted)
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(h.halted, func() { cancel(context.Cause(h.halted)) })()

		job.history = new(history)
		defer h.outage.leave(job.history)
		results, err := next(ctx, job)
		if hasCause(err, endpoint.Unusable, endpoint.Unreachable) {
			return nil, h.stop(job, err.Error())
		}
		return results, err
	}
}

// Guard goes inside the limits on concurrency and rate. It halts the model
// before a call that found it unusable or dead gives up its turn to the next.
func (h *Halt) Guard(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		if h.halted.Err() != nil {
			return nil, context.Cause(h.halted)
		}
		results, err := next(ctx, job)
		if hasCause(err, endpoint.Unusable) {
			return nil, h.stop(job, err.Error())
		}
		if h.outage.note(job.history, err) {
			return nil, h.stop(job, fmt.Sprintf("%d requests in a row got no reply; the last: %v", h.outage.strikes, err))
		}
		return results, err
	}
}

func (h *Halt) stop(job Job, reason string) error {
	h.once.Do(func() {
		h.halt(&Stop{reason})
		h.notify(stopNotice(job, reason))
	})
	return context.Cause(h.halted)
}

func stopNotice(job Job, reason string) string {
	return fmt.Sprintf("model %q is stopped: %s. Its stored replies are kept, and a rerun makes the remaining calls", job.Model, reason)
}
