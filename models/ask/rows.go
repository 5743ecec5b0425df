package ask

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

// rowsAtOnce is how many rows are worked on together, which lets their calls share batches.
const rowsAtOnce = 32

// EachRow does some work for each of a model's training rows, several at once.
// A reply that the cache lacks stops no other row, since the rows are independent.
func EachRow(ctx context.Context, items []datasets.Item, work func(ctx context.Context, i int) error) error {
	var missing atomic.Bool
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(rowsAtOnce)
	for i, item := range items {
		group.Go(func() error {
			if inner.Err() != nil {
				return context.Cause(inner)
			}
			// A trace of its own, of which the run keeps only the calls.
			own, record := trace.Start(inner)
			err := work(own, i)
			trace.AddCalls(ctx, record.Calls...)
			switch {
			case models.StatusOf(err) == models.NotCached:
				missing.Store(true)
				return nil
			case err == nil || fault.EndsRun(err):
				return err
			}
			return fmt.Errorf("training row %q: %w", item.Input.ID, err)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if missing.Load() {
		return models.Failf(models.NotCached, "the cache lacks replies that the training examples are made from")
	}
	return nil
}
