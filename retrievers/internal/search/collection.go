// Package search ranks the documents of an index under a weighting model.
//
// A document's score is the sum of its terms' scores in a fixed order, the
// rarest term first. Every path through this package adds the same numbers in
// that order, so pruning changes neither a ranking nor one bit of a score.
package search

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
	"github.com/claimgrid/claimgrid/retrievers/internal/index"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

// A Collection is an index with all that its rankers share, such as analysed queries.
// It is safe for concurrent use.
type Collection struct {
	Index    *index.Index
	analyzer *analyzer.Analyzer

	statistics func() weighting.Corpus
	queries    [2]sync.Map // by weighting.QueryRule: text → *query
	queryBytes atomic.Int64
	tables     *tableCache

	terrierNumbers sync.Map // term number → the one that Terrier gives it
}

// NewCollection takes an index and the analyser that it was built with.
func NewCollection(x *index.Index, a *analyzer.Analyzer) *Collection {
	c := &Collection{Index: x, analyzer: a, tables: newTableCache(len(x.Documents))}
	c.statistics = sync.OnceValue(func() weighting.Corpus { return corpusStatistics(x) })
	return c
}

func corpusStatistics(x *index.Index) weighting.Corpus {
	corpus := weighting.Corpus{Documents: float64(x.Len()), Tokens: float64(x.Tokens)}
	terms := map[uint32]int{} // by the number of documents that hold them
	for _, n := range x.Documents {
		terms[n]++
	}
	for _, n := range slices.Sorted(maps.Keys(terms)) {
		logOdds := weighting.LogOdds(weighting.Term{Documents: float64(n)}, corpus)
		corpus.MeanLogOdds += float64(terms[n]) * logOdds / float64(len(x.Documents))
	}
	return corpus
}
