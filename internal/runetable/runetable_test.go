package runetable_test

import (
	"sync"
	"testing"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/runetable"
)

func TestGivesWhatItsFunctionGives(t *testing.T) {
	table := runetable.New(unicode.ToUpper)
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for r := range rune(unicode.MaxRune + 1) {
				if got := table.At(r); got != unicode.ToUpper(r) {
					t.Errorf("%U has %U, want %U", r, got, unicode.ToUpper(r))
					return
				}
			}
		})
	}
	readers.Wait()
}
