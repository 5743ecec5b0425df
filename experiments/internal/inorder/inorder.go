// Package inorder works on many items at once and keeps their results in the
// items' order, so that what is stored does not depend on timing.
//
// Only a bounded number of results wait for their turn. Memory therefore follows
// the work in flight, and not the number of items.
package inorder

import (
	"context"
	"iter"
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
	items := make(chan item, width)
	unkept := make(chan struct{}, max(256, 16*width))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(items)
		for batch := range batches {
			q := &queue[T]{Batch: batch, unkept: unkept, waiting: map[int]T{}}
			for i := range batch.Items {
				if !send(ctx, unkept, struct{}{}) || !send(ctx, items, item{q, i}) {
					return context.Cause(ctx)
				}
			}
		}
		return nil
	})
	for range width {
		group.Go(func() error {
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
		})
	}
	return group.Wait()
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

// A queue puts the results of one batch back in order.
type queue[T any] struct {
	Batch[T]
	unkept <-chan struct{} // holds a token for each item that was started and is not yet kept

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
		<-q.unkept
		q.mu.Lock()
		if err != nil {
			return err
		}
		q.next++
	}
}
