//go:build python

package retrievers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
)

func TestLexicalPeers(t *testing.T) {
	t.Run("invented", func(t *testing.T) {
		compareWithLexicalPeers(t,
			[]string{"the bridge is closed", "The flood closed the old bridge", "flood flood flood", "the tax is due", "rain"},
			[]string{"the bridge", "flood flood closed zeppelin", "is the rain due"})
	})
	t.Run("CheckThat! 2020", func(t *testing.T) {
		split := checkThat2020Dev(t)
		var documents, queries []string
		for document, err := range split.Items[0].Input.Corpus.Documents {
			if err != nil {
				t.Fatal(err)
			}
			documents = append(documents, document.Text)
		}
		for _, item := range split.Items[:25] {
			queries = append(queries, item.Input.Text)
		}
		compareWithLexicalPeers(t, documents, queries)
	})
}

// compareWithLexicalPeers checks that each of the top 100 has the peer's score
// for that document, and the peer's score at that rank. Only the order of ties
// may then differ.
func compareWithLexicalPeers(t *testing.T, documents, queries []string) {
	input, _ := json.Marshal(map[string][]string{"documents": documents, "queries": queries})
	python := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("CLAIMGRID_PYTHON"), "python3"), "testdata/lexical_peers.py")
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	output, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	var scores map[string][][]float64
	if err := json.Unmarshal(output, &scores); err != nil {
		t.Fatal(err)
	}
	r, corpus := newLexicalRig(t, t.TempDir()), numberedCorpus(documents...)
	for peer, ours := range map[string][]any{
		"BM25Okapi": {"bm25-okapi"}, "BM25Plus": {"bm25-plus"}, "BM25L": {"bm25-l", "variant", "0.2.2"},
		"lucene": {"bm25-lucene"}, "bm25l": {"bm25-l"}, "TfidfVectorizer": {"tfidf-cosine"},
	} {
		for i, text := range queries {
			hits, _ := r.search(Query{Text: text, Corpus: corpus, Limit: 100}, ours[0].(string), append(ours[1:], "analyzer", "whitespace")...)
			if len(hits) == 0 {
				t.Fatalf("%v finds nothing for query %d", ours, i)
			}
			ascending := slices.Sorted(slices.Values(scores[peer][i]))
			for rank, hit := range hits {
				document, _ := strconv.Atoi(hit.ID)
				for _, want := range []float64{scores[peer][i][document], ascending[len(ascending)-1-rank]} {
					if !(math.Abs(hit.Score-want) <= 1e-10) {
						t.Fatalf("%v, query %d, rank %d: %v, but %s has %v", ours, i, rank, hit, peer, want)
					}
				}
			}
		}
	}
}
