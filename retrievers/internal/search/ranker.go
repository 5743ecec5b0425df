package search

import (
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/retrievers/internal/index"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

// A Ranker is a weighting model on a collection. It is safe for concurrent use.
type Ranker struct {
	pool, whole *Collection
	model       weighting.Model
	corpus      weighting.Corpus
	norms       []float64 // of each document's vector, for a cosine
	number      uint32    // among the pool's rankers
}

// NewRanker ranks the documents of pool with the statistics of whole, which is
// pool itself or a collection that includes it.
func NewRanker(pool, whole *Collection, model weighting.Model) (_ *Ranker, err error) {
	r := &Ranker{pool: pool, whole: whole, model: model, corpus: whole.statistics(), number: pool.tables.rankers.Add(1)}
	if model.Cosine {
		r.norms, err = r.documentNorms()
	}
	return r, err
}

// Documents returns how many documents the statistics come from.
func (r *Ranker) Documents() int { return r.whole.Index.Len() }

// A Result is a ranking, with what a reader should know of it.
type Result struct {
	Hits        []answers.Hit // sorted by answers.Compare
	NegativeIDF bool          // a query term counted against the documents that hold it
	EmptyQuery  bool          // the analyser left nothing of the query
}

// Search returns the best documents that share a term with the text, at most
// limit of them. If among is not nil, it holds the only ids to consider.
func (r *Ranker) Search(text string, limit int, among []string) (Result, error) {
	return r.search(r.whole.query(text, r.model.Query), limit, among)
}

// SearchOnce is Search for a text that is not expected again, and so is not remembered.
func (r *Ranker) SearchOnce(text string, limit int, among []string) (Result, error) {
	return r.search(r.whole.analyse(text, r.model.Query), limit, among)
}

func (r *Ranker) search(q *query, limit int, among []string) (Result, error) {
	s := newScan(r.pool.Index, limit, r.norms)
	defer s.release()
	negativeIDF, err := r.plan(s, q)
	if err != nil {
		return Result{}, err
	}
	if among != nil {
		s.searchAmong(r.documents(among))
	} else {
		s.searchAll()
	}
	return Result{s.top.hits(), negativeIDF, q.empty}, nil
}

// plan gives the scan a step for each term that the pool holds.
func (r *Ranker) plan(s *scan, q *query) (negativeIDF bool, _ error) {
	squares := 0.0
	for _, term := range q.terms {
		t, err := r.table(term, !q.reweighted)
		if err != nil {
			return false, err
		}
		s.base += t.absent
		squares += float64(t.coordinate * t.coordinate)
		negativeIDF = negativeIDF || t.negativeIDF
		if t.postings != nil {
			s.steps = append(s.steps, step{table: t, runs: t.postings.Runs})
		}
	}
	s.queryNorm = math.Sqrt(squares)
	s.bound()
	return negativeIDF, nil
}

func (r *Ranker) termStatistics(number uint32, weight float64) weighting.Term {
	x := r.whole.Index
	return weighting.Term{Documents: float64(x.Documents[number]), Occurrences: float64(x.Occurrences[number]), Weight: weight}
}

// documents returns the numbers of the documents with these ids, in order.
func (r *Ranker) documents(ids []string) []int {
	documents := make([]int, 0, len(ids))
	for _, id := range ids {
		if document, found := r.pool.Index.Find(id); found {
			documents = append(documents, document)
		}
	}
	slices.Sort(documents)
	return slices.Compact(documents)
}

func (r *Ranker) documentNorms() ([]float64, error) {
	x := r.pool.Index
	norms := make([]float64, x.Len())
	var squares []float64 // by shape
	err := x.Each(func(term uint32, postings *index.Postings) {
		number, found := term, true
		if r.pool != r.whole {
			number, found = r.whole.Index.Lookup(x.Term(term))
		}
		if !found {
			return
		}
		coordinate := r.model.Scorer(r.termStatistics(number, 1), r.corpus)
		squares = squares[:0]
		for _, shape := range postings.Shapes {
			value := coordinate(float64(shape.Count), float64(shape.Length))
			squares = append(squares, value*value)
		}
		for _, run := range postings.Runs {
			norms, squares := norms[int(run.Segment)*x.SegmentSize:], squares[run.FirstShape:]
			for _, posting := range postings.All[run.Start:run.End] {
				norms[posting.Document] += squares[posting.Shape]
			}
		}
	})
	for i, sum := range norms {
		norms[i] = math.Sqrt(sum)
	}
	return norms, err
}
