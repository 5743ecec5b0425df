package relay

import (
	"context"
	"errors"
	"sync"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/trace"
)

// A Merger lets identical inputs in flight share one request.
type Merger struct {
	life *Lifetime

	mu      sync.Mutex
	flights map[cache.Key]seat
}

// A flight is the inputs that one caller was the first to ask for.
type flight struct {
	done    chan struct{}
	results []Result
}

// A seat is the place of one input in a flight.
type seat struct {
	*flight
	place int
}

// NewMerger returns a Merger with nothing in flight.
func NewMerger(life *Lifetime) *Merger {
	return &Merger{life: life, flights: map[cache.Key]seat{}}
}

// Wrap sends only the inputs that are not in flight already. If their first
// caller gives up before they are sent, another that waits takes them over.
func (m *Merger) Wrap(next Sender) Sender {
	var merged Sender
	merged = func(ctx context.Context, job Job) ([]Result, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		seats, own := m.board(ctx, job, next)
		results := make([]Result, len(seats))
		var orphans []int
		for i, seat := range seats {
			select {
			case <-seat.done:
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			}
			results[i] = seat.results[seat.place]
			if errors.Is(results[i].Err, errAbandoned) {
				orphans = append(orphans, i)
			} else if seat.flight != own && results[i].Origin == trace.Endpoint {
				results[i].Origin = trace.Cache
			}
		}
		merged.fill(ctx, job, orphans, results)
		return results, nil
	}
	return merged
}

// board finds each input a seat, and starts a flight for those that had none.
func (m *Merger) board(ctx context.Context, job Job, next Sender) ([]seat, *flight) {
	seats, own := make([]seat, len(job.Inputs)), &flight{done: make(chan struct{})}
	var inputs []Input
	m.mu.Lock()
	for i, input := range job.Inputs {
		var found bool
		if seats[i], found = m.flights[input.Key]; !found {
			seats[i] = seat{own, len(inputs)}
			m.flights[input.Key] = seats[i]
			inputs = append(inputs, input)
		}
	}
	m.mu.Unlock()
	if len(inputs) == 0 {
		return seats, own
	}

	land := func(results []Result) {
		own.results = results
		m.mu.Lock()
		for _, input := range inputs {
			delete(m.flights, input.Key)
		}
		m.mu.Unlock()
		close(own.done)
	}
	fly := func() {
		ctx, release := m.life.whileWanted(ctx)
		defer release()
		land(next.Each(ctx, job.with(inputs)))
	}
	if !m.life.start(fly) {
		land(failAll(job.with(inputs), ErrClosed))
	}
	return seats, own
}
