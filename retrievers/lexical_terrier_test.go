package retrievers

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/claimgrid/claimgrid/datasets"
)

// terrierMethods has the method for each of Terrier's weighting models.
var terrierMethods = map[string]string{
	"BM25": "bm25", "TF_IDF": "tf-idf", "LemurTF_IDF": "lemur", "PL2": "pl2", "DPH": "dph", "DLH": "dlh", "DLH13": "dlh13",
	"Hiemstra_LM": "hiemstra", "DFIZ": "dfiz", "DFIC": "dfic", "DFR_BM25": "dfr-bm25", "InL2": "inl2", "DirichletLM": "dirichlet",
}

// Terrier has indexed and searched these invented texts; see generate.py beside them.
func TestSearchesGiveTerriersScores(t *testing.T) {
	var terrier struct {
		Documents []string
		Searches  []struct {
			Model, Query string
			Scores       map[string]float64
		}
	}
	data, err := os.ReadFile("testdata/terrier/rankings.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &terrier); err != nil || len(terrier.Searches) == 0 {
		t.Fatal("no cases: ", err)
	}
	var documents []datasets.Document
	for i, text := range terrier.Documents {
		documents = append(documents, datasets.Document{ID: strconv.Itoa(i), Text: text})
	}
	r, corpus := newLexicalRig(t, t.TempDir()), datasets.NewCorpus("invented", documents)
	for _, c := range terrier.Searches {
		method, keys := terrierMethods[c.Model], []any{"analyzer", "terrier"}
		if method == "bm25" || method == "dfr-bm25" {
			keys = append(keys, "idf", "terrier")
		}
		hits, _ := r.search(Query{Text: c.Query, Corpus: corpus, Limit: len(documents)}, method, keys...)
		got := map[string]float64{}
		for _, hit := range hits {
			got[hit.ID] = hit.Score
		}
		if !maps.EqualFunc(got, c.Scores, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12 }) {
			t.Errorf("%s for %q:\n got %v\nwant %v", method, c.Query, got, c.Scores)
		}
	}
}
