package retrievers

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
)

// withModel builds a retriever around the model of its key "model". If the config derives that
// model, it is fine-tuned as the given kind of ranker, by the first call to it that the cache can't answer.
func withModel(
	env Env, spec *settings.Spec, kind endpoint.Ranker, build func(Env, *settings.Spec, *models.Model) Retriever,
) (Retriever, error) {
	named := spec.Spec("model")
	if !training.IsDerived(named) {
		model, err := env.Models.Model(named)
		if err != nil {
			return nil, err
		}
		return build(env, spec, model), nil
	}
	model, err := env.Model(named, training.Objective{Ranker: &training.Ranker{
		Kind:     kind,
		IsJudged: func(item datasets.Item) bool { return hasRelevant(item.Gold.Relevance) },
		ExamplesFor: func(tuned *settings.Spec) (training.Examples, error) {
			m, err := newMiner(env, spec, tuned, kind)
			return m.examples, err
		},
	}})
	if err != nil {
		return nil, err
	}
	return fineTuned{model, func(model *models.Model) Retriever { return build(env, spec, model) }}, nil
}

// fineTuned is a retriever whose model has no identity until its training examples are made.
type fineTuned struct {
	model training.Handle
	build func(*models.Model) Retriever
}

func (t fineTuned) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	model, err := t.model(ctx)
	if err != nil {
		return nil, err
	}
	return t.build(model).Search(ctx, query)
}
