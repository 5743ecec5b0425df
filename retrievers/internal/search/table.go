package search

import (
	"math"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A table holds one model's scores for a query term of some weight.
type table struct {
	key tableKey

	postings *index.Postings // nil if the pool lacks the term
	scores   []float64       // of each of its shapes; never −0, which stands for no score

	// These bounds are found by scoring each shape that the term has, so they
	// hold for any model, even one whose scores fall as the count rises.
	highest, magnitude float64

	absent      float64 // what every document is paid for the term, which scores leave out
	coordinate  float64 // of the query's vector, for a cosine
	negativeIDF bool
}

// table returns a term's table. With keep, later queries may reuse it.
func (r *Ranker) table(term queryTerm, keep bool) (*table, error) {
	key := tableKey{r.number, term.number, term.weight}
	if t := r.pool.tables.get(key); t != nil {
		return t, nil
	}
	t, err := r.newTable(key, term)
	if err == nil && keep {
		r.pool.tables.put(t)
	}
	return t, err
}

func (r *Ranker) newTable(key tableKey, term queryTerm) (_ *table, err error) {
	t := &table{key: key}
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
