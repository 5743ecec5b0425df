package answers_test

import (
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
)

func TestCompareBreaksTiesByDescendingBytes(t *testing.T) {
	hits := []answers.Hit{{ID: "10", Score: 1}, {ID: "low", Score: -2}, {ID: "9", Score: 1}, {ID: "a", Score: 3}}
	slices.SortFunc(hits, answers.Compare)
	want := []answers.Hit{{ID: "a", Score: 3}, {ID: "9", Score: 1}, {ID: "10", Score: 1}, {ID: "low", Score: -2}}
	if !slices.Equal(hits, want) {
		t.Errorf("got %v, want %v", hits, want)
	}
}
