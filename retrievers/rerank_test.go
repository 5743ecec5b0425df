package retrievers_test

import (
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
)

func TestRerankKeepsUnscoredCandidatesInPriorOrder(t *testing.T) {
	r := newRig(t, nil)
	rerank := inline{
		"method": "rerank", "top": 4, "keep_rest": false,
		"first":  ranked(t, "a 6  b 5  c 4  d 3  e 2  f 1"),
		"second": ranked(t, "e 9  d 2.5  b -1"),
	}
	query := over("")
	got := r.search(rerank, query)
	want := []answers.Hit{{ID: "d", Score: 2.5}, {ID: "b", Score: -1}, {ID: "a", Score: -2}, {ID: "c", Score: -3}}
	if !slices.Equal(got.hits, want) || got.Counts["unscored"] != 2 {
		t.Errorf("got %v, %v, counts %v; want %v and 2 unscored", got.hits, got.err, got.Counts, want)
	}

	delete(rerank, "keep_rest")
	r.search(rerank, query).wantIDs(t, "d b a c e f")
	query.Limit = 1
	r.search(rerank, query).wantIDs(t, "d")

	query.Limit, rerank["second"] = 3, ranked(t, "c -1e300")
	r.search(rerank, query).wantIDs(t, "c a b")
	rerank["second"] = ranked(t, "z 1")
	r.search(rerank, query).wantWarning(t, "scored no candidate")
}

func TestRerankScoresWithTheWholeCorpusStatistics(t *testing.T) {
	r := newRig(t, nil)
	query := over("dam flood", "dam dam dam wall", "flood", "dam flood warning issued today", "rain", "sun", "wind", "snow")
	alone := r.search(inline{"method": "pl2"}, query)
	got := r.search(inline{"method": "rerank", "first": "bm25", "second": "pl2"}, query)
	if len(alone.hits) != 3 || !slices.Equal(got.hits, alone.hits) {
		t.Errorf("got %v, want PL2's own %v", got.hits, alone.hits)
	}
}

func TestCompositionNests(t *testing.T) {
	inner := inline{"method": "rerank", "top": 2, "keep_rest": false, "first": ranked(t, "z 9  c 3  b 2  a 1"), "second": ranked(t, "b 10  c 5  a 99")}
	fused := inline{"method": "fuse", "rule": "sum", "of": []any{inner, ranked(t, "z 50  a 7")}}
	outer := inline{"method": "rerank", "top": 3, "first": ranked(t, "a 4  b 3  c 2  z 1"), "second": fused}
	newRig(t, nil).search(outer, over("")).wantIDs(t, "b a c z")
}

func TestRerankEndsAtAMissingFirstStageAndStatesBoth(t *testing.T) {
	rerank := inline{
		"method": "rerank", "top": 3,
		"first":  inline{"method": "dense", "model": "m"},
		"second": inline{"method": "llm-pointwise", "model": "m"},
	}
	newRig(t, nil).restart(true).search(rerank, over("query", "a", "b", "c", "d")).wantMissing(t, 1, 1+3)
}
