package relay

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// A Halt stops a model's calls once it is clear that none can succeed.
type Halt struct {
	concurrency, retries int
	stopping             Stopping
	current              atomic.Pointer[spell]
}

// Stopping says what follows when a model's calls are stopped.
type Stopping struct {
	Notify func(string)
	Lapse  time.Duration // after which they are tried again; zero for never
}

func (s Stopping) announce(job Job, reason string) {
	sequel := "Its stored replies are kept, and a rerun makes the remaining calls"
	if s.Lapse > 0 {
		sequel = fmt.Sprint("It is tried again in ", s.Lapse)
	}
	s.Notify(fmt.Sprintf("model %q is stopped: %s. %s", job.Model, reason, sequel))
}

// A spell is a Halt's state from the start, or from the last lapse.
type spell struct {
	outage *outage
	halted context.Context
	halt   context.CancelCauseFunc
	once   sync.Once
}

// NewHalt returns a Halt that is not in effect.
func NewHalt(concurrency, retries int, stopping Stopping) *Halt {
	h := &Halt{concurrency: concurrency, retries: retries, stopping: stopping}
	h.renew()
	return h
}

func (h *Halt) renew() {
	s := &spell{outage: &outage{
		strikes: h.concurrency + spareStrikes, attempts: 1 + h.retries, maxProbes: min(maxProbes, h.concurrency), changed: make(chan struct{}),
	}}
	s.halted, s.halt = context.WithCancelCause(context.Background())
	h.current.Store(s)
}

// Wrap fails calls with a Stop once the model has halted, those that are
// waiting for their turn included. It goes outside the retries.
func (h *Halt) Wrap(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		s := h.current.Load()
		if s.halted.Err() != nil {
			return nil, context.Cause(s.halted)
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(s.halted, func() { cancel(context.Cause(s.halted)) })()

		job.history = &history{spell: s}
		defer s.outage.leave(job.history)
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
		s := job.history.spell
		if s.halted.Err() != nil {
			return nil, context.Cause(s.halted)
		}
		results, err := next(ctx, job)
		if hasCause(err, endpoint.Unusable) {
			return nil, h.stop(job, err.Error())
		}
		if s.outage.note(job.history, err) {
			return nil, h.stop(job, fmt.Sprintf("%d requests in a row got no reply; the last: %v", s.outage.strikes, err))
		}
		return results, err
	}
}

func (h *Halt) stop(job Job, reason string) error {
	s := job.history.spell
	s.once.Do(func() {
		s.halt(&Stop{reason})
		h.stopping.announce(job, reason)
		if h.stopping.Lapse > 0 {
			time.AfterFunc(h.stopping.Lapse, h.renew)
		}
	})
	return context.Cause(s.halted)
}
