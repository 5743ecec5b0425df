package relay

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A server that still accepts connections is taken for dead when this many
// requests in a row, and as many again as run at once, use up their retries.
// Failures come back sooner than replies, so a round of them proves nothing.
const spareStrikes = 8

// A Halt stops a model's calls once it is clear that none can succeed.
type Halt struct {
	notify  func(string)
	strikes int64

	halted  context.Context
	halt    context.CancelCauseFunc
	once    sync.Once
	failing atomic.Int64
}

// NewHalt returns a Halt that calls notify when it takes effect.
func NewHalt(concurrency int, notify func(string)) *Halt {
	h := &Halt{notify: notify, strikes: int64(concurrency) + spareStrikes}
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

		results, err := next(ctx, job)
		switch {
		case err == nil:
			h.failing.Store(0)
		case hasCause(err, endpoint.Unusable, endpoint.Unreachable):
			return nil, h.stop(job, err.Error())
		case hasCause(err, endpoint.Transient, endpoint.Throttled) && h.failing.Add(1) >= h.strikes:
			return nil, h.stop(job, fmt.Sprintf("%d requests in a row got no reply; the last: %v", h.strikes, err))
		}
		return results, err
	}
}

// Guard goes inside the limits on concurrency and rate. It halts the model
// before a call that found it unusable gives up its turn to the next.
func (h *Halt) Guard(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		if h.halted.Err() != nil {
			return nil, context.Cause(h.halted)
		}
		results, err := next(ctx, job)
		if hasCause(err, endpoint.Unusable) {
			return nil, h.stop(job, err.Error())
		}
		return results, err
	}
}

func (h *Halt) stop(job Job, reason string) error {
	h.once.Do(func() {
		h.halt(&Stop{reason})
		h.notify(fmt.Sprintf("model %q is stopped: %s. Its stored replies are kept, and a rerun makes the remaining calls", job.Model, reason))
	})
	return context.Cause(h.halted)
}
