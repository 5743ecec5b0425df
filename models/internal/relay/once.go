package relay

import (
	"context"
	"sync"
)

// Once returns a function whose first call starts work, and whose every call
// waits for the outcome, be it an error. The work belongs to the run: no
// caller's cancellation or trace reaches it.
func Once[T any](life *Lifetime, work func(context.Context) (T, error)) func(context.Context) (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	start := sync.OnceFunc(func() {
		if !life.start(func() { value, err = work(life.waiting); close(done) }) {
			err = ErrClosed
			close(done)
		}
	})
	return func(ctx context.Context) (T, error) {
		start()
		select {
		case <-done:
			return value, err
		case <-ctx.Done():
			var none T
			return none, context.Cause(ctx)
		}
	}
}
