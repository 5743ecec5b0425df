package export

import (
	"errors"
	"testing"
)

func TestReadingAheadKeepsTheOrderAndEndsItsSource(t *testing.T) {
	last := errors.New("the last")
	for _, n := range []int{1, 63, 64, 65, 1000} {
		for _, wanted := range []int{1, n/2 + 1, n} {
			ended, got := false, 0
			source := func(yield func(int, error) bool) {
				defer func() { ended = true }()
				for i := range n - 1 {
					if !yield(i, nil) {
						return
					}
				}
				yield(n-1, last)
			}
			for i, err := range readAhead(source) {
				if i != got || (err != nil) != (i == n-1) {
					t.Fatalf("item %d of %d is %d, %v", got, n, i, err)
				}
				got++
				if got == wanted {
					break
				}
			}
			if got != wanted || !ended {
				t.Errorf("%d of %d items: got %d, and the source has ended: %t", wanted, n, got, ended)
			}
		}
	}
}
