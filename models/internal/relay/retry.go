package relay

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

const (
	firstWait   = 100 * time.Millisecond
	longestWait = 30 * time.Second

	// coldRetries are spent on an address that has never answered, which is
	// more likely mistyped than restarting.
	coldRetries = 2
)

// A Retrier repeats the requests that may yet succeed.
type Retrier struct {
	retries  int
	answered atomic.Int64
}

// NewRetrier returns a Retrier that makes at most 1+retries attempts. It does
// not count an attempt that is throttled while others get through, since such
// a request has only to wait its turn.
func NewRetrier(retries int) *Retrier { return &Retrier{retries: retries} }

// Wrap adds the retries.
func (r *Retrier) Wrap(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		seen := r.answered.Load()
		for attempt, spent := 0, 0; ; attempt++ {
			results, err := next(ctx, job)
			if err == nil {
				r.answered.Add(1)
				return results, nil
			}
			failure, ok := errors.AsType[*endpoint.Error](err)
			if !ok || !hasCause(err, endpoint.Transient, endpoint.Throttled, endpoint.Unreachable) {
				return nil, err
			}
			answered := r.answered.Load()
			if failure.Cause != endpoint.Throttled || answered == seen || r.retries == 0 {
				spent++
			}
			seen = answered
			if spent > r.retries || failure.Cause == endpoint.Unreachable && answered == 0 && spent > coldRetries {
				return nil, err
			}
			if err := sleep(ctx, failure.RetryAfter+backoff(attempt)); err != nil {
				return nil, err
			}
		}
	}
}

// backoff triples with each attempt. It is drawn from the upper half of that
// span, so that requests which failed together come back apart.
func backoff(attempt int) time.Duration {
	span := min(float64(firstWait)*math.Pow(3, float64(attempt)), float64(longestWait))
	return time.Duration(span * (1 + rand.Float64()) / 2)
}
