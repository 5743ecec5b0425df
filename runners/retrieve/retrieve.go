// Package retrieve holds the task whose methods are the retrievers themselves.
package retrieve

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// Method returns the method that searches each item's corpus with a retriever.
func Method(retriever retrievers.Definition) runners.Definition {
	return runners.Definition{
		Task:  datasets.Retrieve,
		Name:  retriever.Name,
		Help:  retriever.Help,
		Keys:  retriever.AllKeys(),
		Build: build,
		MaxCalls: func(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			return env.SearchCalls(spec, retrievers.Scope{Text: in.Text, Corpus: in.Corpus})
		},
	}
}

func build(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	retriever, err := env.Retriever(spec)
	if err != nil {
		return nil, err
	}
	depth := spec.Int("depth")
	return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
		if in.Corpus == nil {
			return nil, fault.Inputf("query %q has no corpus to search: give the dataset one", in.ID)
		}
		hits, err := retriever.Search(ctx, retrievers.Query{
			ID: in.ID, Text: in.Text, Language: in.Language, Fields: in.Fields, Corpus: in.Corpus, Limit: depth,
		})
		if err != nil {
			return nil, err
		}
		return runners.One(answers.Prediction{Ranking: hits}), nil
	}), nil
}
