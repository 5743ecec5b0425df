// Package trainingdata chooses the rows that a method learns from, and makes their examples where each may need model calls.
package trainingdata

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
)

// Examples returns the example of each item, in order, less those that are nil.
func Examples[T any](ctx context.Context, items []datasets.Item, example func(context.Context, datasets.Item) (*T, error)) ([]T, error) {
	made := make([]*T, len(items))
	err := ask.EachRow(ctx, items, func(ctx context.Context, i int) (err error) {
		made[i], err = example(ctx, items[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var examples []T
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
