package search

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
	"github.com/claimgrid/claimgrid/retrievers/internal/index"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

func collect(t *testing.T, documents []datasets.Document, segmentSize int) *Collection {
	t.Helper()
	a, err := analyzer.New(analyzer.Options{Name: analyzer.Whitespace, Stemmer: analyzer.Porter, StopList: analyzer.English})
	if err != nil {
		t.Fatal(err)
	}
	x, err := index.Builder{Analyzer: a, SegmentSize: segmentSize}.Build(t.Context(), datasets.NewCorpus("test", documents).Documents)
	if err != nil {
		t.Fatal(err)
	}
	return NewCollection(x, a)
}

func newRanker(t *testing.T, pool, whole *Collection, model weighting.Model) *Ranker {
	t.Helper()
	r, err := NewRanker(pool, whole, model)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func hitsOf(t *testing.T, r *Ranker, text string, limit int, among []string) []answers.Hit {
	t.Helper()
	result, err := r.Search(text, limit, among)
	if err != nil {
		t.Fatal(err)
	}
	return result.Hits
}

// zipfText draws words whose frequency falls with their rank.
func zipfText(random *rand.Rand, vocabulary, length int) string {
	words := make([]string, length)
	for i := range words {
		words[i] = fmt.Sprint("w", int(math.Pow(float64(vocabulary), random.Float64())))
	}
	return strings.Join(words, " ")
}

func randomModels(random *rand.Rand) map[string]weighting.Model {
	pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
	k1, b, c, delta := pick(0, 0.5, 1.2, 1000), pick(0, 0.75, 1), pick(1e-6, 1, 7, 1e6), pick(0, 0.5, 1000)
	return map[string]weighting.Model{
		"BM25": weighting.BM25(weighting.PositiveIDF, k1, b, pick(0, 8)), "signed BM25": weighting.BM25(weighting.SignedIDF, k1, b, 8),
		"DFRBM25": weighting.DFRBM25(weighting.PositiveIDF, c), "signed DFRBM25": weighting.DFRBM25(weighting.SignedIDF, c),
		"TFIDF": weighting.TFIDF(k1, b), "Lemur": weighting.Lemur(k1, b),
		"PL2": weighting.PL2(c), "InL2": weighting.InL2(c),
		"DPH": weighting.DPH(), "DLH": weighting.DLH(), "DLH13": weighting.DLH13(), "DFIZ": weighting.DFIZ(), "DFIC": weighting.DFIC(),
		"Hiemstra": weighting.Hiemstra(pick(1e-300, 0.15, 1-1e-16)), "Dirichlet": weighting.Dirichlet(pick(1e-6, 10, 2500, 1e9)),
		"Okapi": weighting.Okapi(k1, b, 0.25), "BM25Plus": weighting.BM25Plus(k1, b, delta), "Lucene": weighting.Lucene(k1, b),
		"BM25L": weighting.BM25L(k1, b, delta), "ReleasedBM25L": weighting.ReleasedBM25L(k1, b, delta), "Cosine": weighting.Cosine(),
	}
}

// exhaustive scores each document from its text, without postings, and sorts them all.
func exhaustive(r *Ranker, documents []datasets.Document, text string) []answers.Hit {
	var hits []answers.Hit
	query := r.whole.query(text, r.model.Query).terms
	for _, document := range documents {
		words := strings.Fields(document.Text)
		counts, length := map[string]float64{}, float64(len(words))
		for _, word := range words {
			counts[word]++
		}
		if !slices.ContainsFunc(query, func(term queryTerm) bool { return counts[term.text] > 0 }) {
			continue
		}
		score := sum(r, query, counts, length)
		if r.model.Cosine {
			score = cosine(r, query, counts)
		}
		hits = append(hits, answers.Hit{ID: document.ID, Score: score})
	}
	slices.SortFunc(hits, answers.Compare)
	return hits
}

func sum(r *Ranker, query []queryTerm, counts map[string]float64, length float64) float64 {
	var total, base float64
	for _, term := range query {
		score, absent := r.model.Scorer(r.termStatistics(term.number, term.weight), r.corpus), 0.0
		if r.model.PaysAbsent {
			absent = score(0, length)
		}
		base += absent
		if counts[term.text] > 0 {
			total += score(counts[term.text], length) - absent
		}
	}
	return total + base
}

func cosine(r *Ranker, query []queryTerm, counts map[string]float64) float64 {
	coordinate := func(term string, count, weight float64) float64 {
		number, _ := r.whole.Index.Lookup(term)
		return r.model.Scorer(r.termStatistics(number, weight), r.corpus)(count, 1)
	}
	var product, inQuery, inDocument float64
	for _, term := range query {
		value := coordinate(term.text, 1, term.weight)
		product += float64(value * coordinate(term.text, counts[term.text], 1))
		inQuery += float64(value * value)
	}
	for _, term := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		i, _ := r.pool.Index.Lookup(a)
		j, _ := r.pool.Index.Lookup(b)
		return int(i) - int(j)
	}) {
		value := coordinate(term, counts[term], 1)
		inDocument += float64(value * value)
	}
	return min(1, product/(math.Sqrt(inQuery)*math.Sqrt(inDocument)))
}

// TestSameAsExhaustive varies all that picks a path through the code: segments,
// the share of frequent terms, ties, the limit, the statistics and Among.
func TestSameAsExhaustive(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(values ...int) int { return values[random.IntN(len(values))] }
		vocabulary, longest := pick(3, 30, 2000), pick(2, 8, 40)
		documents := make([]datasets.Document, pick(0, 1, 5, 60, 250, 250))
		for i, id := range random.Perm(len(documents)) {
			documents[i] = datasets.Document{ID: fmt.Sprint(id), Text: zipfText(random, vocabulary, random.IntN(longest+1))}
		}
		whole := collect(t, documents, pick(1, 16, 100, 0))
		pool := whole
		if seed%4 == 0 {
			documents = documents[len(documents)/2:]
			pool = collect(t, documents, pick(16, 0))
		}
		models := randomModels(random)
		for _, name := range slices.Sorted(maps.Keys(models)) {
			r := newRanker(t, pool, whole, models[name])
			for range 4 {
				text := zipfText(random, 2*vocabulary, pick(0, 1, 3, 8, 20))
				all := exhaustive(r, documents, text)
				check := func(limit int, among []string, want []answers.Hit) {
					if got, want := hitsOf(t, r, text, limit, among), want[:min(limit, len(want))]; !slices.Equal(got, want) {
						t.Fatalf("seed %d, %s, %q, limit %d, among %q:\n got %v\nwant %v", seed, name, text, limit, among, got, want)
					}
				}
				for _, limit := range []int{1, 3, 20, math.MaxInt} {
					check(limit, nil, all)
				}
				among := []string{}
				for range pick(0, 5, 100) {
					among = append(among, fmt.Sprint(random.IntN(300)))
				}
				check(10, among, slices.DeleteFunc(all, func(hit answers.Hit) bool { return !slices.Contains(among, hit.ID) }))
			}
		}
	}
}

// TestPruningSkipsPostings spoils a posting of a frequent term, in a segment that is searched when the top is full.
func TestPruningSkipsPostings(t *testing.T) {
	documents := make([]datasets.Document, 200)
	for i := range documents {
		documents[i] = datasets.Document{ID: fmt.Sprint(i), Text: "common"}
	}
	documents[7].Text, documents[9].Text, documents[109].Text = "common rare", "common rare", "common rare rare"
	c := collect(t, documents, 100)
	r := newRanker(t, c, c, weighting.Lucene(1.5, 0.75))
	want := exhaustive(r, documents, "common rare")[:2]

	common, _ := c.Index.Lookup("common")
	postings, err := c.Index.Postings(common)
	if err != nil {
		t.Fatal(err)
	}
	postings.All[150].Shape = math.MaxUint16 // it does not exist
	if got := hitsOf(t, r, "common rare", 2, nil); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestQueryWeights(t *testing.T) {
	c := collect(t, []datasets.Document{{ID: "1", Text: "tax rise"}, {ID: "2", Text: "rise"}}, 0)
	for _, test := range []struct{ text, relative, counted string }{
		{"tax Tax rise", "tax:1 rise:0.5", "tax:2 rise:1"},
		{"tax the taxes rise", "tax:1 rise:0.5", "tax:2 rise:1"},
		{"tax rise taxes", "tax:1 tax:1 rise:1", "tax:2 rise:1"},
		{"odd odd odd odd tax", "tax:0.25", "tax:1"},
	} {
		for rule, want := range []string{weighting.Relative: test.relative, weighting.Counted: test.counted} {
			var got []string
			for _, term := range c.query(test.text, weighting.QueryRule(rule)).terms {
				got = append(got, fmt.Sprint(term.text, ":", term.weight))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q by rule %d: got %q, want %q", test.text, rule, got, want)
			}
		}
	}
}
