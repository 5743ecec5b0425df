package checks

import (
	"context"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func inferenceCheck() runners.CheckDefinition {
	return runners.CheckDefinition{
		Name: "nli",
		Help: "the share of predictions that their source entails, by a local inference model",
		Keys: []settings.Key{
			{Name: "model", Kind: settings.Model, Required: true, Help: "the NLI model"},
			{Name: "threshold", Kind: settings.Float, Default: 0.5, Range: settings.Between(0, 1), Help: "the least probability of entailment that counts"},
		},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Check, error) {
			model, err := env.Models.Model(spec.Spec("model"))
			return func(ctx context.Context, source, text string) (float64, error) {
				found, err := model.Entail(ctx, "check", []models.Pair{{First: source, Second: text}})
				if err != nil {
					return 0, err
				}
				return point(found[0].Entails >= spec.Float("threshold")), nil
			}, err
		},
	}
}
