package retrievers_test

import (
	"math"
	"testing"
)

func TestMMRMovesACopyBelowWhatIsNew(t *testing.T) {
	r := newRig(t, nil)
	query := over("any", "dam broke", "dam broke", "ferry sank", "dam toll", "school shut")
	first := ranked(t, "d0 10 d1 9 d2 8 d3 6 d4 1")
	for _, similarity := range []any{"tfidf-cosine", inline{"method": "dense", "model": "m"}} {
		got := r.search(inline{"method": "mmr", "first": first, "similarity": similarity, "top": 4, "k": 3}, query)
		got.wantIDs(t, "d0 d2 d1 d3 d4")
		if len(got.Calls) > 3 {
			t.Errorf("%d calls are recorded for 3 different texts", len(got.Calls))
		}
		for i, want := range []float64{0.5, 0.5 * 0.5, 0.5*0.75 - 0.5} {
			if math.Abs(got.hits[i].Score-want) > 1e-6 {
				t.Errorf("hit %d is %v, want the score %v", i, got.hits[i], want)
			}
		}
	}
	r.search(inline{"method": "mmr", "first": first, "lambda": 1}, query).wantIDs(t, "d0 d1 d2 d3 d4")
	r.search(inline{"method": "mmr", "first": first, "lambda": 0}, query).wantIDs(t, "d0 d2 d4 d3 d1")
	r.search(inline{"method": "mmr", "first": first, "similarity": "bm25"}, query).wantInputError(t, "tfidf-cosine or dense")
}
