package search

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

// One side has many segments and prunes. The other has one segment, and scores every document since it is given them as candidates.
func TestExpansionDependsOnNeitherSegmentsNorPruning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var documents []datasets.Document
	var ids []string
	texts := map[string]string{}
	for i := range 400 {
		id, text := fmt.Sprint(i), zipfText(random, 600, random.IntN(20))
		documents, ids, texts[id] = append(documents, datasets.Document{ID: id, Text: text}), append(ids, id), text
	}
	split, single := collect(t, documents, 7), collect(t, documents, 0)
	run := func(r *Ranker, text string, rule weighting.Expansion, among []string) ([]weighting.QueryTerm, Result) {
		ranking := hitsOf(t, r, text, 50, ids)
		var best []datasets.Document
		for _, hit := range r.TerrierTop(ranking, 3) {
			best = append(best, datasets.Document{Text: texts[hit.ID]})
		}
		feedback := r.Feedback(ranking, best)
		var err error
		feedback.Candidates, err = r.TerrierOrder(feedback.Candidates, rule, func(id string) (string, error) { return texts[id], nil })
		if err != nil {
			t.Fatal(err)
		}
		terms := r.Expand(text, feedback, rule)
		clear(r.pool.tables.slots)
		result, err := r.SearchTerms(terms, 5, among)
		if err != nil {
			t.Fatal(err)
		}
		return terms, result
	}
	text := zipfText(random, 600, 6)
	for name, model := range randomModels(random) {
		pruning, plain := newRanker(t, split, split, model), newRanker(t, single, single, model)
		for _, rule := range []weighting.Expansion{weighting.Bo1(10), weighting.KL(10), weighting.RM3(10, 0.6)} {
			gotTerms, got := run(pruning, text, rule, nil)
			wantTerms, want := run(plain, text, rule, ids)
			if len(want.Hits) != 5 || !slices.Equal(gotTerms, wantTerms) || !reflect.DeepEqual(got, want) {
				t.Errorf("%s:\n got %v %v\nwant %v %v", name, gotTerms, got, wantTerms, want)
			}
		}
		for i := range split.tables.slots {
			if kept := split.tables.slots[i].Load(); kept != nil {
				t.Errorf("%s: a table is kept for the weight %v, which no other query will have", name, kept.key.weight)
			}
		}
	}
}
