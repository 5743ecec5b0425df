package retrievers

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/retrievers/internal/analyzer"
	"github.com/claimgrid/claimgrid/retrievers/internal/bleveindex"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

func bleveMethod() Definition {
	scoring := settings.Key{
		Name: "scoring", Kind: settings.Text, Default: "bm25", Choices: []string{"bm25", "tf-idf"},
		Help: "which of Bleve's two models; neither is the textbook one",
	}
	return Definition{
		Name: "bleve", Help: "Bleve's own engine on its on-disk index", Keys: append(analyzerKeys(), scoring),
		CheckLanguage: checkStemmer,
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			options, err := analyzerOptions(spec)
			if err != nil {
				return nil, err
			}
			return bleveRetriever{env.Stages, options, spec.Text("scoring")}, nil
		},
	}
}

type bleveRetriever struct {
	graph   *stages.Graph
	options analyzer.Options
	scoring string
}

func (b bleveRetriever) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	if query.Corpus == nil {
		return nil, noCorpusError()
	}
	a, err := newAnalysis(ctx, b.graph, b.options, query.Language)
	if err != nil {
		return nil, err
	}
	key := stages.NewKey("bleve", bleveindex.Version, query.Corpus.Key, a.key, b.scoring)
	x, err := stages.Reproducible(ctx, b.graph, key, func(ctx context.Context, dir string) error {
		documents, meter := metered(ctx, "indexing", query.Corpus)
		defer meter.End()
		return bleveindex.Build(ctx, dir, b.scoring, a.Analyzer, documents)
	}, bleveindex.Open)
	if err != nil {
		return nil, err
	}
	for _, warning := range a.warnings {
		trace.Warn(ctx, warning)
	}
	if x.Empty > 0 {
		trace.Warn(ctx, emptyDocumentsNote(query.Corpus, x.Empty, x.Documents))
	}
	terms := a.Terms(query.Text)
	if len(terms) == 0 {
		trace.Warn(ctx, emptyQueryWarning)
	}
	return x.Search(ctx, terms, query.Limit, query.Among)
}
