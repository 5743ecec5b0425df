package retrievers_test

import (
	"math"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

func TestFusionRules(t *testing.T) {
	of := []any{ranked(t, "a 10  b 6  c 2"), ranked(t, "c 1  d -3"), ranked(t, "d 0.5")}
	for _, c := range []struct {
		table  inline
		ids    string
		scores []float64
	}{
		{inline{"rule": "sum"}, "a b c d", []float64{10, 6, 3, -2.5}},
		{inline{"rule": "normalized-sum", "weights": []any{2, 3, 0.25}}, "c a b d", []float64{3, 2, 1, 0.25}},
		{inline{}, "d c a b", []float64{1.0/62 + 1.0/61, 1.0/63 + 1.0/61, 1.0 / 61, 1.0 / 62}},
		{inline{"rank_offset": 0, "weights": []any{1, 1, 0}}, "c a d b", []float64{1.0/3 + 1, 1, 0.5, 0.5}},
	} {
		c.table["method"], c.table["of"] = "fuse", of
		r, query := newRig(t, nil), over("")
		got := r.search(c.table, query)
		got.wantIDs(t, c.ids)
		for i, hit := range got.hits {
			if math.Abs(hit.Score-c.scores[i]) > 1e-15 {
				t.Errorf("%v: hit %d is %v, want the score %v", c.table["rule"], i, hit, c.scores[i])
			}
		}
		query.Limit = 1
		if best := r.search(c.table, query); len(best.hits) != 1 || best.hits[0] != got.hits[0] {
			t.Errorf("%v: the best alone is %v, but %v among all", c.table["rule"], best.hits, got.hits[0])
		}
	}
}

func TestFusionRefusesBadSettings(t *testing.T) {
	r, two := newRig(t, nil), []any{"bm25", "pl2"}
	r.search(inline{"method": "fuse", "of": "bm25"}, over("")).wantInputError(t, "two retrievers or more")
	r.search(inline{"method": "fuse", "of": two, "weights": 1}, over("")).wantInputError(t, "each of the 2 retrievers")
	r.search(inline{"method": "fuse", "of": two, "weights": []any{0, 0}}, over("")).wantInputError(t, "above 0")
}

func TestFusionRefusesScoresThatOverflow(t *testing.T) {
	huge := ranked(t, "a 1.5e308  b -1.5e308")
	for _, rule := range []string{"sum", "normalized-sum"} {
		newRig(t, nil).search(inline{"method": "fuse", "rule": rule, "of": []any{huge, huge}}, over("")).wantInputError(t, "too large")
	}
}

func TestFusionAsksEveryMemberInAPlanAndFailsWithOne(t *testing.T) {
	fuse := inline{"method": "fuse", "of": []any{
		inline{"method": "dense", "model": "m"}, inline{"method": "llm-listwise", "model": "m"}, "bm25",
	}}
	r, query := newRig(t, scripted.Always(scripted.Reply{Text: "no idea"})), over("a", "a", "b")
	r.restart(true).search(fuse, query).wantMissing(t, 2, 2)
	if got := r.restart(false).search(fuse, query); models.StatusOf(got.err) != models.Unreadable || len(got.hits) > 0 {
		t.Errorf("got %v, %v; want the member's failure", got.hits, got.err)
	}
}
