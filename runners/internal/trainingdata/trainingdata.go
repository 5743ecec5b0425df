// Package trainingdata makes a model's training examples where each may need model calls.
package trainingdata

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

// atOnce is how many rows are worked on together, which lets their calls share batches.
const atOnce = 32

// Examples returns the example of each item, in order, less those that are nil.
// A reply that the cache lacks stops no other row, since the rows are independent.
func Examples(
	ctx context.Context, items []datasets.Item, example func(context.Context, datasets.Item,
	) (*models.Example, error)) ([]models.Example, error) {
	made := make([]*models.Example, len(items))
	var missing atomic.Bool
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, item := range items {
		group.Go(func() (err error) {
			if inner.Err() != nil {
				return context.Cause(inner)
			}
			// A trace of its own, of which the run keeps only the calls.
			own, record := trace.Start(inner)
			made[i], err = example(own, item)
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
		return nil, err
	}
	if missing.Load() {
		return nil, models.Failf(models.NotCached, "the cache lacks replies that the training examples are made from")
	}
	var examples []models.Example
	for _, one := range made {
		if one != nil {
			examples = append(examples, *one)
		}
	}
	return examples, nil
}

// SkipsRow reports whether a failure leaves its row out of the examples. These
// failures are cached, so every run skips the same rows.
func SkipsRow(err error) bool { return err != nil && models.StatusOf(err).Final() }
