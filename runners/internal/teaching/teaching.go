// Package teaching makes a lesson's examples where each needs model calls.
package teaching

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

// atOnce is the number of rows in work, which lets their calls share batches.
const atOnce = 32

// Examples returns the example of each item, in order, less those that are nil.
// A reply that the cache lacks stops no other row, so that a plan counts all the calls.
func Examples(ctx context.Context, items []datasets.Item, example func(context.Context, datasets.Item) (*models.Example, error)) ([]models.Example, error) {
	made := make([]*models.Example, len(items))
	var missing atomic.Pointer[error]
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
				missing.Store(&err)
				return nil
			case err == nil || fault.EndsRun(err):
				return err
			}
			return fmt.Errorf("training row %q: %w", item.Input.ID, err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	} else if missing.Load() != nil {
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

// SkipsRow reports whether a failure leaves its row untaught. These failures are
// cached, so every run skips the same rows.
func SkipsRow(err error) bool {
	return err != nil && models.Answered(err)
}

// Awaited returns the error of a model's handle. If the model's examples await
// replies, there is not even a key to look up, so it records the call that a plan must count.
func Awaited(ctx context.Context, err error, step, model string) error {
	if models.StatusOf(err) == models.NotCached {
		trace.AddCalls(ctx, trace.Call{Step: step, Model: model, Status: string(models.NotCached), Guessed: true})
	}
	return err
}
