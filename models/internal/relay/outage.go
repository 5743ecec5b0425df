package relay

import (
	"context"
	"errors"
	"sync"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

const (
	// A server is in doubt when this many requests, and as many again as run at
	// once, have failed since its last reply. Failures come back sooner than
	// replies, so a round of them proves nothing.
	spareStrikes = 8

	// maxProbes is the number of requests that go on trying a server in doubt.
	// One alone might be failing for a fault of its own.
	maxProbes = 2

	// coldAttempts replace a request's retries where they may cost money or a
	// timeout each, and the server has never answered.
	coldAttempts = 4
)

// An outage is the evidence that a server has stopped answering. It takes both
// many requests that fail, which a few bad items do not supply, and one that
// keeps failing, which a flaky server or a short break does not.
type outage struct {
	strikes, attempts, maxProbes int

	mu        sync.Mutex
	replies   int
	failing   int  // requests that have failed since the last reply
	exhausted bool // one of them has had all its attempts
	probes    int
	changed   chan struct{} // closed and replaced when a request that is held back may try again
}

// A history is what an outage knows of one request, across its attempts.
type history struct {
	spell    *spell // in which it began
	replies  int    // the outage's count at the last failure
	failures int    // since that count last rose
	probe    bool
}

// note takes the outcome of an attempt, and reports whether the server is dead.
func (o *outage) note(h *history, err error) (dead bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil {
		if o.failing >= o.strikes {
			o.wake()
		}
		o.replies, o.failing, o.exhausted = o.replies+1, 0, false
		return false
	}
	failure, ok := errors.AsType[*endpoint.Error](err)
	if !ok || !hasCause(err, endpoint.Transient, endpoint.Throttled, endpoint.Unreachable) {
		return false
	}
	if h.failures == 0 || h.replies != o.replies {
		h.replies, h.failures = o.replies, 0
		o.failing++
	}
	if h.failures++; h.failures >= o.attempts || o.replies == 0 && failure.MaybePaid && h.failures >= coldAttempts {
		o.exhausted = true
	}
	return o.exhausted && o.failing >= o.strikes
}

// admit returns nil if a request may be sent, and else what it has to wait for.
func (o *outage) admit(h *history) <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.failing < o.strikes, h.probe:
		return nil
	case o.probes < o.maxProbes:
		o.probes, h.probe = o.probes+1, true
		return nil
	}
	return o.changed
}

// leave follows a request's last attempt.
func (o *outage) leave(h *history) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if h.probe {
		o.probes--
		o.wake()
	}
}

func (o *outage) wake() {
	close(o.changed)
	o.changed = make(chan struct{})
}

// heldBack is the error by which a request hands back its slot unused.
type heldBack struct{ until <-chan struct{} }

func (heldBack) Error() string { return "the server is in doubt" }

// Admit returns the gate's wrapper, but for this: while the server is in doubt,
// only the probes pass. The others wait outside the gate, with their retries
// unspent, so that a probe always finds a slot.
func (h *Halt) Admit(gate *Gate) Wrapper {
	return func(next Sender) Sender {
		gated := gate.Wrap(func(ctx context.Context, job Job) ([]Result, error) {
			if until := job.history.spell.outage.admit(job.history); until != nil {
				return nil, heldBack{until}
			}
			return next(ctx, job)
		})
		return func(ctx context.Context, job Job) ([]Result, error) {
			for {
				results, err := gated(ctx, job)
				held, ok := errors.AsType[heldBack](err)
				if !ok {
					return results, err
				}
				select {
				case <-held.until:
				case <-ctx.Done():
					return nil, context.Cause(ctx)
				}
			}
		}
	}
}
