package relay

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrClosed is the error of a call that outlives its run.
var ErrClosed = errors.New("the run has ended")

// grace is how long the end of a run waits for replies on their way.
const grace = 250 * time.Millisecond

// A Lifetime owns the work that may outlast its caller.
type Lifetime struct {
	waiting, sending         context.Context
	stopWaiting, stopSending context.CancelCauseFunc

	mu      sync.RWMutex
	running sync.WaitGroup
}

// NewLifetime begins a run.
func NewLifetime() *Lifetime {
	l := new(Lifetime)
	l.waiting, l.stopWaiting = context.WithCancelCause(context.Background())
	l.sending, l.stopSending = context.WithCancelCause(context.Background())
	return l
}

// start runs work in the background, and reports false if the run has ended.
func (l *Lifetime) start(work func()) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.waiting.Err() != nil {
		return false
	}
	l.running.Go(work)
	return true
}

// errAbandoned ends work whose callers have all gone.
var errAbandoned = errors.New("nobody is waiting for the reply")

// whileWanted returns a context that ends with the last of the callers', or with the run.
func (l *Lifetime) whileWanted(callers ...context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(l.waiting)
	var watch func(rest []context.Context)
	watch = func(rest []context.Context) {
		if len(rest) == 0 {
			cancel(errAbandoned)
			return
		}
		stop := context.AfterFunc(rest[0], func() { watch(rest[1:]) })
		context.AfterFunc(ctx, func() { stop() })
	}
	watch(callers)
	return ctx, func() { cancel(errAbandoned) }
}

// End stops what is waiting, gives requests in flight a moment, and returns
// when nothing is left running.
func (l *Lifetime) End() {
	l.mu.Lock()
	l.stopWaiting(ErrClosed)
	l.mu.Unlock()
	defer time.AfterFunc(grace, func() { l.stopSending(ErrClosed) }).Stop()
	l.running.Wait()
	l.stopSending(ErrClosed)
}
