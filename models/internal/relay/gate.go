package relay

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// repliesPerSlot is the number of replies that win back one slot.
const repliesPerSlot = 4

// A Gate bounds the requests in flight. It starts fully open. Each throttled
// request takes one slot out of use, and replies bring them back, so the gate
// settles at what the server can take and a stray 429 costs next to nothing.
type Gate struct {
	slots *semaphore.Weighted
	size  int

	mu       sync.Mutex
	withheld int
	replies  int // since a slot was last won back
}

// NewGate returns a Gate with the given number of slots.
func NewGate(size int) *Gate { return &Gate{slots: semaphore.NewWeighted(int64(size)), size: size} }

// Wrap makes each request wait for a slot, in order of arrival.
func (g *Gate) Wrap(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		if g.slots.Acquire(ctx, 1) != nil {
			return nil, context.Cause(ctx)
		}
		results, err := next(ctx, job)
		g.slots.Release(g.freed(err))
		return results, err
	}
}

// freed returns the number of slots that a finished request opens.
func (g *Gate) freed(err error) int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	if hasCause(err, endpoint.Throttled) && g.withheld < g.size-1 {
		g.withheld++
		return 0
	}
	if err == nil && g.withheld > 0 {
		if g.replies++; g.replies == repliesPerSlot {
			g.withheld, g.replies = g.withheld-1, 0
			return 2
		}
	}
	return 1
}
