// Package inorder works on many items at once and keeps their results in the
// items' order, so that what is stored does not depend on timing.
//
// Only a bounded number of results wait for their turn. Memory therefore follows
// the work in flight, and not the number of items.
package inorder

import (
	"context"
	"iter"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Batch is a list of items whose results are kept in order.
type Batch[T any] struct {
	Items int

	// Work handles item i. It is called for many items at once.
	Work func(ctx context.Context, i int) (T, error)

	// Keep takes the results one at a time, in the order of the items.
	Keep func(i int, result T) error
}

// Run works on up to width items at once, until all are kept or one gives an error. It starts on
// the next batch while the last items of one are still at work, so Keep may be called for two
// batches at once. A result that comes after ctx is cancelled is not kept.
func Run[T any](ctx context.Context, width int, batches iter.Seq[Batch[T]]) error {
	type item struct {
		queue *queue[T]
		i     int
	}
	items := make(chan item, max(width, 64)) // workers on quick items would keep emptying a shorter queue
	group, ctx := errgroup.WithContext(ctx)
	p := &pool{group: group, width: width, room: make(chan struct{}, math.MaxInt32)}
	ctx = context.WithValue(ctx, poolKey{}, p)
	p.worker = func() error {
		defer p.leave()
		for next := range items {
			result, err := next.queue.Work(ctx, next.i)
			if ctx.Err() != nil { // the item was interrupted, and did not fail
				return context.Cause(ctx)
			}
			if err != nil {
				return err
			}
			if err := next.queue.put(next.i, result); err != nil {
				return err
			}
		}
		return nil
	}
	p.mu.Lock()
	p.add(width, max(256, 16*width))
	p.mu.Unlock()
	group.Go(func() error {
		defer close(items)
		for batch := range batches {
			q := &queue[T]{Batch: batch, room: p.room, waiting: map[int]T{}}
			for i := range batch.Items {
				select {
				case <-p.room:
				case <-ctx.Done():
					return context.Cause(ctx)
				}
				select {
				case items <- item{q, i}:
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			}
		}
		return nil
	})
	return group.Wait()
}

// Widen is for items that can't finish before later ones have started. The Run that gave
// their context gets so many workers beyond its width, and lets more results wait for their turn.
func Widen(ctx context.Context, beyond int) {
	p := ctx.Value(poolKey{}).(*pool)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.workers > 0 { // or else the Run has ended
		p.add(p.width+beyond-p.workers, 16*p.width+beyond-len(p.room))
	}
}

type poolKey struct{}

// A pool is the workers of one Run.
type pool struct {
	group  *errgroup.Group
	worker func() error
	width  int
	room   chan struct{} // holds a token for each item that may start before another is kept

	mu      sync.Mutex
	workers int
}

// add starts workers and makes room for items. The caller holds the lock.
func (p *pool) add(workers, room int) {
	for range workers {
		p.workers++
		p.group.Go(p.worker)
	}
	for range room {
		p.room <- struct{}{}
	}
}

func (p *pool) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.workers--
}

// A queue puts the results of one batch back in order.
type queue[T any] struct {
	Batch[T]
	room chan<- struct{} // the pool's

	mu      sync.Mutex
	next    int       // the item whose turn it is
	waiting map[int]T // results by item
	keeping bool      // some caller of put is calling Keep
}

// put takes the result of item i. One caller at a time stays to keep the
// results whose turn has come, and the others go back to work.
func (q *queue[T]) put(i int, result T) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[i] = result
	if q.keeping {
		return nil
	}
	q.keeping = true
	for {
		result, ok := q.waiting[q.next]
		if !ok {
			q.keeping = false
			return nil
		}
		delete(q.waiting, q.next)
		q.mu.Unlock()
		err := q.Keep(q.next, result)
		q.room <- struct{}{}
		q.mu.Lock()
		if err != nil {
			return err
		}
		q.next++
	}
}
