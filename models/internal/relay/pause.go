package relay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

const (
	// longestAsked is the longest Retry-After that a run sits out.
	longestAsked = 10 * time.Minute

	// noticeable is the shortest one that the user is told of.
	noticeable = 5 * time.Second
)

// A Pause holds back all of a model's requests for as long as the server has
// asked any of them to wait.
type Pause struct {
	notify func(string)
	told   sync.Once

	mu    sync.Mutex
	until time.Time
}

// NewPause returns a Pause that calls notify at the first long wait.
func NewPause(notify func(string)) *Pause { return &Pause{notify: notify} }

// Wrap delays a request until the pause is over, and lengthens the pause if the server asks.
func (p *Pause) Wrap(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		for left := p.extend(0); left > 0; left = p.extend(0) {
			if err := sleep(ctx, left); err != nil {
				return nil, err
			}
		}
		results, err := next(ctx, job)
		failure, ok := errors.AsType[*endpoint.Error](err)
		if !ok || !hasCause(err, endpoint.Transient, endpoint.Throttled) {
			return results, err
		}
		wait := failure.RetryAfter.Round(time.Second)
		if failure.RetryAfter > longestAsked {
			return nil, &endpoint.Error{Cause: endpoint.Unusable, Message: fmt.Sprintf("the server asks for a wait of %v: %v", wait, err)}
		}
		if p.extend(failure.RetryAfter); failure.RetryAfter >= noticeable {
			p.told.Do(func() {
				p.notify(fmt.Sprintf("model %q waits %v, as the server asks (%v). Later waits are not announced; requests_per_minute and tokens_per_minute can prevent them", job.Model, wait, err))
			})
		}
		return nil, err
	}
}

// extend makes the pause last at least wait from now, and returns what is left of it.
func (p *Pause) extend(wait time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if until := now.Add(wait); until.After(p.until) {
		p.until = until
	}
	return p.until.Sub(now)
}
