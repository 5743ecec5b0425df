package search

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A table holds one model's scores for a query term of some weight.
type table struct {
	term   uint32 // in the index that gives the statistics
	weight float64

	postings *index.Postings // nil if the pool lacks the term
	scores   []float64       // of each of its shapes; never −0, which stands for no score

	// These bounds are found by scoring each shape that the term has, so they
	// hold for any model, even one whose scores fall as the count rises.
	highest, magnitude float64

	absent      float64 // what every document is paid for the term, which scores leave out
	coordinate  float64 // of the query's vector, for a cosine
	negativeIDF bool
}

// A tableCache has one slot for each hash value, so it needs no lock and its size is bounded.
type tableCache []atomic.Pointer[table]

func newTableCache(terms int) tableCache {
	return make(tableCache, 1<<min(bits.Len(uint(terms)), 14))
}

func (c tableCache) slot(term queryTerm) *atomic.Pointer[table] {
	hash := (uint64(term.number) ^ math.Float64bits(term.weight)>>20) * 0x9e3779b97f4a7c15 >> 40
	return &c[hash&uint64(len(c)-1)]
}

// table returns a term's table. With keep, later queries may reuse it.
func (r *Ranker) table(term queryTerm, keep bool) (*table, error) {
	slot := r.tables.slot(term)
	if t := slot.Load(); t != nil && t.term == term.number && t.weight == term.weight {
		return t, nil
	}
	t, err := r.newTable(term)
	if err == nil && keep {
		slot.Store(t)
	}
	return t, err
}

func (r *Ranker) newTable(term queryTerm) (_ *table, err error) {
	t := &table{term: term.number, weight: term.weight}
	statistics := r.termStatistics(term.number, term.weight)
	scorer := r.model.Scorer(statistics, r.corpus)
	if r.model.PaysAbsent {
		t.absent = scorer(0, r.corpus.Tokens/r.corpus.Documents)
	}
	if r.model.Cosine {
		t.coordinate = scorer(1, 1)
		inDocument := r.model.Scorer(r.termStatistics(term.number, 1), r.corpus)
		scorer = func(count, length float64) float64 { return t.coordinate * inDocument(count, length) }
	}
	inPool, found := term.number, true
	if r.pool != r.whole {
		inPool, found = r.pool.Index.Lookup(term.text)
	}
	if !found {
		return t, nil
	}
	t.negativeIDF = r.model.IDF != nil && r.model.IDF(statistics, r.corpus) < 0
	t.postings, err = r.pool.Index.Postings(inPool)
	if err != nil {
		return nil, err
	}
	scores, lowest, highest := make([]float64, len(t.postings.Shapes)), math.Inf(1), math.Inf(-1)
	for i, shape := range t.postings.Shapes {
		score := scorer(float64(shape.Count), float64(shape.Length)) + (0 - t.absent)
		scores[i], lowest, highest = score, min(lowest, score), max(highest, score)
	}
	t.scores, t.highest, t.magnitude = scores, highest, max(highest, -lowest)
	return t, nil
}
