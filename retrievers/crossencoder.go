package retrievers

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

func crossEncoderDefinition() Definition {
	guard, _ := settings.Find(llmKeys(""), "max_candidates")
	return Definition{
		Name: "cross-encoder",
		Help: "a local model reads the query with each document, and scores the pair",
		Keys: []settings.Key{{Name: "model", Kind: settings.Model, Required: true, Help: "the cross-encoder"}, guard},
		Build: func(env Env, spec *settings.Spec) (Retriever, error) {
			model, err := env.Models.Model(spec.Spec("model"))
			pool := &llmRanker{env: env, method: spec.Type, maxCandidates: spec.Int("max_candidates")}
			return crossEncoder{model, pool.candidates}, err
		},
	}
}

// crossEncoder ranks by a model's logit for each pair of the query and a
// candidate (Nogueira and Cho, 2019).
type crossEncoder struct {
	model      *models.Model
	candidates func(context.Context, Query) ([]datasets.Document, error)
}

func (c crossEncoder) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	candidates, err := c.candidates(ctx, query)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	texts := make([]string, len(candidates))
	for i, candidate := range candidates {
		texts[i] = candidate.Text
	}
	scores, missing := c.model.Rerank(ctx, "rerank", query.Text, texts)
	if failed(missing) {
		return nil, missing
	}
	hits := make([]answers.Hit, len(candidates))
	for i, candidate := range candidates {
		hits[i] = answers.Hit{ID: candidate.ID, Score: float64(-i)} // the prior order stands in for missing scores
		if missing == nil {
			hits[i].Score = scores[i]
		}
	}
	slices.SortFunc(hits, answers.Compare)
	return hits[:min(query.Limit, len(hits))], missing
}
