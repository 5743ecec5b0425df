package cache

import (
	"runtime"
	"sync"
)

// A grouper lets callers share one visit to the database, which costs more than any of their rows.
// Those that arrive before a visit begins, as they do while it waits its turn, are served together.
type grouper[T any] struct {
	mu      sync.Mutex
	waiting *group[T]
	visits  chan struct{} // has an element for each one under way
}

func newGrouper[T any](visitsAtOnce int) *grouper[T] {
	return &grouper[T]{visits: make(chan struct{}, visitsAtOnce)}
}

// A group is the requests of one visit.
type group[T any] struct {
	requests []T
	done     chan struct{}
	err      error
}

// do returns once a call of serve, its own or another caller's, has had the request. They all get that call's error.
func (g *grouper[T]) do(request T, serve func(requests []T) error) error {
	g.mu.Lock()
	next, leads := g.waiting, g.waiting == nil
	if leads {
		next = &group[T]{done: make(chan struct{})}
		g.waiting = next
	}
	next.requests = append(next.requests, request)
	g.mu.Unlock()

	if leads {
		runtime.Gosched() // so that goroutines which are ready to run can join
		g.visits <- struct{}{}
		g.mu.Lock()
		g.waiting = nil
		g.mu.Unlock()
		next.err = serve(next.requests)
		<-g.visits
		close(next.done)
	}
	<-next.done
	return next.err
}
