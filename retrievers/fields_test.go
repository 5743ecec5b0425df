package retrievers_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers"
)

// titled returns the query "dam" on documents that are pairs of a title and a body.
func titled(pairs ...string) retrievers.Query {
	var all []datasets.Document
	for i := 0; i < len(pairs); i += 2 {
		fields := datasets.Fields{"title": pairs[i], "body": pairs[i+1]}
		all = append(all, datasets.Document{ID: fmt.Sprint("d", i/2), Text: pairs[i] + " " + pairs[i+1], Fields: fields})
	}
	return retrievers.Query{ID: "q", Text: "dam", Language: "eng", Corpus: datasets.NewCorpus("the corpus", all), Limit: 1000}
}

func inFields(retriever any, weights []float64, names ...string) inline {
	table := inline{"method": "fields", "retriever": retriever, "fields": names}
	if weights != nil {
		table["weights"] = weights
	}
	return table
}

func TestFieldsAddTheWeightedScoresOfEachField(t *testing.T) {
	r := newRig(t, nil)
	query := titled("dam", "river flood", "river", "dam", "dam toll", "dam toll rose", "ferry", "fares")
	for _, retriever := range []inline{{"method": "bm25", "depth": 1}, {"method": "dense", "model": "m", "depth": 1}} {
		want := map[string]float64{}
		for name, weight := range map[string]float64{"title": 3, "body": 1} {
			for _, hit := range r.search(inFields(retriever, nil, name), query).hits {
				want[hit.ID] += weight * hit.Score
			}
		}
		got := r.search(inFields(retriever, []float64{3, 1}, "title", "body"), query)
		if got.err != nil || len(got.hits) < 3 || got.hits[0].ID != "d0" {
			t.Fatalf("got %v, %v", got.hits, got.err)
		}
		for _, hit := range got.hits {
			if math.Abs(hit.Score-want[hit.ID]) > 1e-12 {
				t.Errorf("got %v, want %v", hit, want[hit.ID])
			}
		}
	}
	r.search(inFields("bm25", nil, "title"), query).wantIDs(t, "d0 d2")
	r.search(inFields("bm25", []float64{0, 1}, "title", "body"), query).wantIDs(t, "d1 d2")
}

func TestAnEmptyFieldIsNoDocument(t *testing.T) {
	r := newRig(t, nil)
	query := titled("dam", "river", " ", "dam", "toll", "dam")
	got := r.search(inFields("bm25", nil, "title"), query)
	want := r.search(inline{"method": "bm25"}, over("dam", "dam", "toll"))
	got.wantIDs(t, "d0")
	if got.hits[0].Score != want.hits[0].Score || got.Warnings != nil {
		t.Errorf("got %v and %q, want %v", got.hits, got.Warnings, want.hits)
	}
	dense := inFields(inline{"method": "dense", "model": "m"}, nil, "title")
	query.Among = []string{"d1", "d2"}
	got = r.search(dense, query)
	got.wantIDs(t, "d2")
	if got.Warnings != nil {
		t.Errorf("got %q", got.Warnings)
	}
	query.Among = []string{"d1"}
	r.search(dense, query).wantIDs(t, "")
	r.search(inFields("bm25", nil, "title"), titled("", "dam")).wantIDs(t, "")
}

func TestFieldsRefuses(t *testing.T) {
	r, query := newRig(t, nil), titled("dam", "river")
	r.search(inFields("bm25", nil, "titel"), query).wantInputError(t, `no field "titel": add its column to the key "document_fields"`)
	r.search(inFields("bm25", nil, "title", "title"), query).wantInputError(t, "each once")
	r.search(inFields("bm25", []float64{1}, "title", "body"), query).wantInputError(t, "each of the 2 fields, not 1")
}
