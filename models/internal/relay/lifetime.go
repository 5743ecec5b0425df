package relay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/claimgrid/claimgrid/internal/interrupt"
)

// ErrClosed is the error of a call that outlives its run.
var ErrClosed = errors.New("the run has ended")

// grace is how long the end of a run waits for local models, whose work costs nothing to do again.
const grace = 250 * time.Millisecond

// A Lifetime owns the work that may outlast its caller.
type Lifetime struct {
	waiting   context.Context // of work that is not sent yet
	computing context.Context // of requests to models on this machine

	stopWaiting, stopComputing context.CancelCauseFunc

	sent atomic.Int64 // the requests that a server has now

	mu      sync.RWMutex
	running sync.WaitGroup
	idle    chan func() // hands work to a goroutine that has none
}

// NewLifetime begins a run.
func NewLifetime() *Lifetime {
	l := &Lifetime{idle: make(chan func())}
	l.waiting, l.stopWaiting = context.WithCancelCause(context.Background())
	l.computing, l.stopComputing = context.WithCancelCause(context.Background())
	return l
}

// start runs work in the background, and reports false if the run has ended.
func (l *Lifetime) start(work func()) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.waiting.Err() != nil {
		return false
	}
	select {
	case l.idle <- work:
	default:
		l.running.Go(func() { l.keepWorking(work) })
	}
	return true
}

// keepWorking does work and then waits for more, until the run ends.
// A new goroutine for each call would have to grow its stack to SQLite's depth each time.
func (l *Lifetime) keepWorking(work func()) {
	for {
		work()
		select {
		case work = <-l.idle:
		case <-l.waiting.Done():
			return
		}
	}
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

// request returns the context of one attempt. The end of the run cuts it short only if it is local.
func (l *Lifetime) request(local bool, timeout time.Duration) (context.Context, func()) {
	if local {
		return context.WithTimeout(l.computing, timeout)
	}
	l.sent.Add(1)
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	return ctx, func() {
		cancel()
		l.sent.Add(-1)
	}
}

// End stops what is waiting, and returns when nothing is left running. It tells
// notify if there are requests in flight, which it waits for.
func (l *Lifetime) End(notify func(string)) {
	l.mu.Lock()
	l.stopWaiting(ErrClosed)
	l.mu.Unlock()
	defer time.AfterFunc(grace, func() { l.stopComputing(ErrClosed) }).Stop()
	if l.sent.Load() > 0 {
		time.Sleep(interrupt.SameSignal) // a second Ctrl-C counts only from then on
	}
	if sent := int(l.sent.Load()); sent > 0 {
		notify(fmt.Sprintf("waiting for %s in flight, so that what is paid for is stored. A second Ctrl-C leaves at once",
			english.Plural(sent, "call", "")))
	}
	l.running.Wait()
	l.stopComputing(ErrClosed)
}

// Once returns a function whose first call starts work, and whose every call
// waits for the outcome, be it an error. The work belongs to the run: no
// caller's cancellation or trace reaches it.
func Once[T any](life *Lifetime, work func(context.Context) (T, error)) func(context.Context) (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	start := sync.OnceFunc(func() {
		started := life.start(func() {
			value, err = work(life.waiting)
			close(done)
		})
		if !started {
			err = ErrClosed
			close(done)
		}
	})
	return func(ctx context.Context) (none T, _ error) {
		start()
		if err := await(ctx, done); err != nil {
			return none, err
		}
		return value, err
	}
}

// await returns nil when an event comes, or the cause of the context's end if that comes first.
func await[T any](ctx context.Context, event <-chan T) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
