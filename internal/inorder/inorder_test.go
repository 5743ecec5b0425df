package inorder_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/claimgrid/claimgrid/internal/inorder"
)

func one(batch inorder.Batch[int]) iter.Seq[inorder.Batch[int]] {
	return slices.Values([]inorder.Batch[int]{batch})
}

func TestASlowItemHoldsBackOnlyABoundedNumberAndKeepsItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const items = 2000
		var started atomic.Int64
		var kept []int
		release, done := make(chan struct{}), make(chan error)
		batch := inorder.Batch[int]{
			Items: items,
			Work: func(_ context.Context, i int) (int, error) {
				started.Add(1)
				if i == 0 {
					<-release
				}
				return i, nil
			},
			Keep: func(_, result int) error {
				kept = append(kept, result)
				return nil
			},
		}
		go func() { done <- inorder.Run(t.Context(), 4, one(batch)) }()
		synctest.Wait()
		if n := started.Load(); n <= 4 || n == items || len(kept) > 0 {
			t.Errorf("while the first item is at work, %d have started and %d are kept", n, len(kept))
		}
		close(release)
		if err := <-done; err != nil || len(kept) != items || !slices.IsSorted(kept) {
			t.Errorf("%d kept, in order: %v, error: %v", len(kept), slices.IsSorted(kept), err)
		}
	})
}

func TestNothingIsKeptAfterAnError(t *testing.T) {
	full := errors.New("the disk is full")
	last := -1
	err := inorder.Run(t.Context(), 4, one(inorder.Batch[int]{
		Items: 2000,
		Work:  func(_ context.Context, i int) (int, error) { return i, nil },
		Keep: func(i, _ int) error {
			last = i
			if i == 7 {
				return full
			}
			return nil
		},
	}))
	if !errors.Is(err, full) || last != 7 {
		t.Errorf("the last item kept is %d, and the error %v", last, err)
	}
}
