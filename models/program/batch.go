package program

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/internal/inorder"
)

// Width is how many items should be at work at once if they ask a program. The cache is read and written for many together.
const Width = 512

// Work is inorder.Run for one batch of items that may ask programs, such as a cell's. It lets a program
// hold its replies back: further items are then started, and its input is closed once all have asked.
// Work returns when the processes have ended, unless another batch still uses them.
func Work[T any](ctx context.Context, width int, items inorder.Batch[T]) error {
	b := &batch{items: int64(items.Items), uses: map[*worker]*use{}}
	work := items.Work
	items.Work = func(ctx context.Context, i int) (T, error) {
		it := &item{batch: b, ctx: ctx}
		defer it.finish()
		return work(context.WithValue(ctx, itemKey{}, it), i)
	}
	err := inorder.Run(ctx, min(width, items.Items), slices.Values([]inorder.Batch[T]{items}))
	if err != nil { // the run ends, and its processes with it
		return err
	}
	for w, u := range b.uses {
		err = errors.Join(err, w.release(ctx, u))
	}
	return err
}

// A batch is the items of one call of Work.
type batch struct {
	items    int64
	finished atomic.Int64

	mu   sync.Mutex
	uses map[*worker]*use
}

// A use ties a batch to a worker that it has asked.
type use struct {
	batch  *batch
	ctx    context.Context // of the batch's inorder.Run
	askers atomic.Int64    // the items that have asked the worker and are not finished
}

// allHaveAsked reports whether each item of the batch has asked the worker, or has finished without.
func (u *use) allHaveAsked() bool { return u.batch.finished.Load()+u.askers.Load() >= u.batch.items }

// An item is one of a batch. It travels in its context.
type item struct {
	batch *batch
	ctx   context.Context
	asked []*use // guarded by the batch's lock
}

type itemKey struct{}

// itemOf returns nil for work outside a batch, such as a stage's or a server's.
func itemOf(ctx context.Context) *item {
	it, _ := ctx.Value(itemKey{}).(*item)
	return it
}

// ask notes that the item asks a worker. If it is the batch's first to do so, it returns the new use.
func (it *item) ask(w *worker) (added *use) {
	b := it.batch
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.uses[w] == nil {
		added = &use{batch: b, ctx: it.ctx}
		b.uses[w] = added
	}
	if u := b.uses[w]; !slices.Contains(it.asked, u) {
		it.asked = append(it.asked, u)
		u.askers.Add(1)
	}
	return added
}

func (it *item) finish() {
	for _, u := range it.asked {
		u.askers.Add(-1)
	}
	it.batch.finished.Add(1)
}
