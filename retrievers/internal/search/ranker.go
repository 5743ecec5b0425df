package search

import (
	"math"
	"slices"
	"sync"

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
	tables      sync.Map  // queryTerm → *table
}

// NewRanker ranks the documents of pool with the statistics of whole, which is
// pool itself or a collection that includes it.
func NewRanker(pool, whole *Collection, model weighting.Model) *Ranker {
	r := &Ranker{pool: pool, whole: whole, model: model, corpus: whole.statistics()}
	if model.Cosine {
		r.norms = r.documentNorms()
	}
	return r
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
func (r *Ranker) Search(text string, limit int, among []string) Result {
	return r.search(r.whole.query(text), limit, among)
}

// SearchOnce is Search for a text that is not expected again, and so is not remembered.
func (r *Ranker) SearchOnce(text string, limit int, among []string) Result {
	return r.search(r.whole.analyse(text), limit, among)
}

func (r *Ranker) search(q *query, limit int, among []string) Result {
	s := r.pool.scans.Get().(*scan)
	defer r.pool.scans.Put(s)
	s.start(limit, r.norms)
	negativeIDF := r.plan(s, q.terms[r.model.Query])
	if among != nil {
		s.searchAmong(r.documents(among))
	} else {
		r.planPruning(s, !q.reweighted)
		s.searchAll()
	}
	return Result{s.top.hits(), negativeIDF, q.empty}
}

// plan gives the scan a step for each term that the pool holds.
func (r *Ranker) plan(s *scan, terms []queryTerm) (negativeIDF bool) {
	squares := 0.0
	for _, term := range terms {
		statistics := r.termStatistics(term.number, term.weight)
		next := step{term: term, scorer: r.model.Scorer(statistics, r.corpus)}
		if r.model.PaysAbsent {
			next.absent = next.scorer(0, r.corpus.Tokens/r.corpus.Documents)
			s.base += next.absent
		}
		if r.model.Cosine {
			coordinate := next.scorer(1, 1)
			squares += float64(coordinate * coordinate)
			inDocument := r.model.Scorer(r.termStatistics(term.number, 1), r.corpus)
			next.scorer = func(count, length float64) float64 { return coordinate * inDocument(count, length) }
		}
		if r.pool != r.whole {
			var found bool
			next.term.number, found = r.pool.Index.Lookup(term.text)
			if !found {
				continue
			}
		}
		negativeIDF = negativeIDF || r.model.IDF != nil && r.model.IDF(statistics, r.corpus) < 0
		s.steps = append(s.steps, next)
	}
	s.queryNorm = math.Sqrt(squares)
	return negativeIDF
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

func (r *Ranker) documentNorms() []float64 {
	x := r.pool.Index
	norms := make([]float64, x.Len())
	for i := range x.Segments {
		segment := &x.Segments[i]
		for term, postings := range segment.All {
			number, found := term, true
			if r.pool != r.whole {
				number, found = r.whole.Index.Lookup(x.Term(term))
			}
			if !found {
				continue
			}
			coordinate := step{scorer: r.model.Scorer(r.termStatistics(number, 1), r.corpus)}
			square := 0.0
			for _, word := range postings {
				if word >= index.ShapeFlag {
					value := coordinate.score(segment.Shapes[word-index.ShapeFlag])
					square = float64(value * value)
				} else {
					norms[segment.First+int(word)] += square
				}
			}
		}
	}
	for i, squares := range norms {
		norms[i] = math.Sqrt(squares)
	}
	return norms
}
