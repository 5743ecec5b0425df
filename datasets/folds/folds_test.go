package folds_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
)

// sample has n items with skewed labels, in some groups or in none.
func sample(r *rand.Rand, n, groups int) []datasets.Item {
	items := make([]datasets.Item, n)
	for i := range items {
		items[i] = datasets.Item{
			Input: datasets.Input{ID: fmt.Sprint(i), Text: fmt.Sprint("claim ", i)},
			Gold:  answers.Gold{Label: string("aaaaaabbbc"[r.IntN(10)])},
		}
		if groups > 0 {
			items[i].Group = fmt.Sprint(max(i%groups, r.IntN(groups)*min(1, i/groups)))
		}
	}
	return items
}

func assign(t *testing.T, items []datasets.Item, k, seed int) []int {
	t.Helper()
	assigned, err := folds.Assign(items, k, seed)
	if err != nil {
		t.Fatal(err)
	}
	return assigned
}

func TestUngroupedFoldsDifferByAtMostOneOfEachLabel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		k := 2 + r.IntN(9)
		items := sample(r, k+r.IntN(200), 0)
		counts := map[string][]int{"a": make([]int, k), "b": make([]int, k), "c": make([]int, k)}
		for i, fold := range assign(t, items, k, 1) {
			counts[items[i].Gold.Label][fold-1]++
		}
		for label, byFold := range counts {
			if slices.Max(byFold)-slices.Min(byFold) > 1 {
				t.Fatalf("label %s is dealt %v", label, byFold)
			}
		}
	}
}

func TestGroupsStayWholeInAnyOrderAndNoFoldIsEmpty(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		k := 2 + r.IntN(9)
		groups := k + r.IntN(30)
		items := sample(r, groups+r.IntN(200), groups)
		foldOf := map[string]int{}
		for range 2 {
			assigned := assign(t, items, k, 7)
			for i, fold := range assigned {
				if other, ok := foldOf[items[i].Group]; ok && other != fold {
					t.Fatalf("group %s is in folds %d and %d", items[i].Group, other, fold)
				}
				foldOf[items[i].Group] = fold
			}
			if used := slices.Compact(slices.Sorted(slices.Values(assigned))); len(used) != k {
				t.Fatalf("of %d folds only %v have items", k, used)
			}
			r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		}
	}
}

func TestSeedChangesTheFolds(t *testing.T) {
	items := sample(rand.New(rand.NewPCG(5, 6)), 60, 0)
	if slices.Equal(assign(t, items, 3, 1), assign(t, items, 3, 2)) {
		t.Error("seeds 1 and 2 deal alike")
	}
}

func TestEqualEvidenceOrTextIsOneDocument(t *testing.T) {
	items := sample(rand.New(rand.NewPCG(7, 8)), 4, 0)
	items[0].Input.Evidence = []datasets.Document{{ID: "0:0", Text: "an article"}}
	items[1].Input.Evidence = []datasets.Document{{ID: "1:0", Text: "an article"}}
	items[3].Input.Text = items[2].Input.Text
	if got := assign(t, items, 2, 1); got[0] != got[1] || got[2] != got[3] {
		t.Errorf("folds %v", got)
	}
	if _, err := folds.Assign(items, 3, 1); err == nil {
		t.Error("two documents were dealt into three folds")
	}
}

func TestLimitCoversEveryFold(t *testing.T) {
	items, assigned := sample(rand.New(rand.NewPCG(9, 10)), 8, 0), []int{1, 1, 1, 1, 1, 2, 3, 3}
	for limit, want := range map[int][]int{0: {5, 1, 2}, 1: {1, 1, 1}, 4: {2, 1, 1}, 7: {4, 1, 2}, 99: {5, 1, 2}} {
		var sizes []int
		for _, members := range folds.Members(items, assigned, 3, limit) {
			sizes = append(sizes, len(members))
		}
		if !slices.Equal(sizes, want) {
			t.Errorf("limit %d keeps %v, want %v", limit, sizes, want)
		}
	}
}
