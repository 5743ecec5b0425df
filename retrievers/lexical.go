package retrievers

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
	"github.com/claimgrid/claimgrid/retrievers/internal/search"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

const (
	negativeIDFWarning = "a query term is in over half of the documents, so its idf is negative and it counts " +
		`against those that hold it; the default idf of "bm25" never is`
	emptyDocumentsWarning = "some documents have no terms once analysed, so no query can find them"
	emptyQueryWarning     = "the query has no terms once analysed"
)

// lexicalMethod makes the registry row of a weighting model.
func lexicalMethod(name, help string, model func(*settings.Spec) weighting.Model, parameters ...settings.Key) Definition {
	statistics := settings.Key{
		Name: "statistics", Kind: settings.Text, Default: "pool", Choices: []string{"pool", "global"},
		Help: "where each item has a pool of its own, whether term statistics come from that or from all pools of the split",
	}
	return Definition{
		Name: name, Help: help, Keys: append(slices.Concat(parameters, analyzerKeys()), statistics),
		CheckLanguage: checkStemmer,
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			options, err := analyzerOptions(spec)
			if err != nil {
				return nil, err
			}
			return &lexical{graph: env.Stages, model: model(spec), options: options, global: spec.Text("statistics") == "global"}, nil
		},
	}
}

// lexical ranks by a weighting model, on the index that all such methods share.
type lexical struct {
	graph   *stages.Graph
	model   weighting.Model
	options analyzer.Options
	global  bool

	// The rankers are kept here, so that a search need not hash the keys of their stages.
	ready sync.Map // lexicalTarget → *readyRanker
	added atomic.Int64
}

// mostReady bounds lexical.ready, since a server meets a new corpus with each request.
const mostReady = 256

// A lexicalTarget is what a query is run against.
type lexicalTarget struct {
	pool, whole stages.Key
	language    string
}

type readyRanker struct {
	*search.Ranker
	warnings []string
}

func (l *lexical) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	ranker, err := l.ranker(ctx, query)
	if err != nil {
		return nil, err
	}
	find := ranker.Search
	if query.ID == "" {
		find = ranker.SearchOnce
	}
	result, err := find(query.Text, query.Limit, query.Among)
	if err != nil {
		return nil, err
	}
	return ranker.hits(ctx, result), nil
}

// hits returns a result's ranking, and records its warnings.
func (r *readyRanker) hits(ctx context.Context, result search.Result) []answers.Hit {
	for _, warning := range r.warnings {
		trace.Warn(ctx, warning)
	}
	if result.NegativeIDF {
		trace.Warn(ctx, negativeIDFWarning)
	}
	if result.EmptyQuery {
		trace.Warn(ctx, emptyQueryWarning)
	}
	return result.Hits
}

func (l *lexical) ranker(ctx context.Context, query Query) (*readyRanker, error) {
	if query.Corpus == nil {
		return nil, noCorpusError()
	}
	whole := l.whole(query.Corpus)
	target := lexicalTarget{query.Corpus.Key, whole.Key, query.Language}
	if ranker, known := l.ready.Load(target); known {
		return ranker.(*readyRanker), nil
	}

	a, err := newAnalysis(ctx, l.graph, l.options, query.Language)
	if err != nil {
		return nil, err
	}
	pool, err := indexStage(ctx, l.graph, query.Corpus, a)
	if err != nil {
		return nil, err
	}
	statistics, err := indexStage(ctx, l.graph, whole, a)
	if err != nil {
		return nil, err
	}
	ready := &readyRanker{warnings: a.warnings}
	ready.Ranker, err = search.NewRanker(pool, statistics, l.model)
	if err != nil {
		return nil, err
	}
	if pool.Index.Empty > 0 {
		ready.warnings = append(ready.warnings, emptyDocumentsNote(query.Corpus, pool.Index.Empty, pool.Index.Len()))
	}
	if l.added.Add(1)%mostReady == 0 {
		l.ready.Clear()
	}
	ranker, _ := l.ready.LoadOrStore(target, ready)
	return ranker.(*readyRanker), nil
}

// whole returns the corpus that gives the statistics for searching a pool.
func (l *lexical) whole(pool *datasets.Corpus) *datasets.Corpus {
	if l.global && pool.Whole != nil {
		return pool.Whole
	}
	return pool
}

func noCorpusError() error {
	return fault.Inputf("there is no corpus to search: use a dataset that has one")
}

// emptyDocumentsNote gives no figures for an item's own pool, so that a cell
// lists the warning once.
func emptyDocumentsNote(corpus *datasets.Corpus, empty, all int) string {
	if corpus.Whole != nil {
		return emptyDocumentsWarning
	}
	return fmt.Sprintf("%s (%d of the %d in %s)", emptyDocumentsWarning, empty, all, corpus.Name)
}
