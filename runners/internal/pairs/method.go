package pairs

import (
	"context"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
)

// Method returns the method of the task verify, in which a claim's evidence stands
// for its summary. It is yet to be wrapped in evidence.Reading.
func Method() runners.Definition {
	model := settings.Key{
		Name: "model", Kind: settings.Model, Required: true,
		Help: "the [models] table of the classifier, which learns from pairs if it has a train table",
	}
	return runners.Definition{
		Task: datasets.Verify,
		Name: "encoder",
		Help: "answers with the most probable label of a classifier that reads the claim and its evidence as a " +
			"pair, and perhaps a knowledge graph",
		Keys: append([]settings.Key{model}, GraphKeys()...),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			v, err := New(env, spec.Spec("model"), spec, func(ctx context.Context, in datasets.Input) (string, error) {
				row, err := env.AddEvidence(ctx, datasets.Item{Input: in})
				return evidenceOf(row.Input), err
			})
			return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
				verdict, err := v.verdict(ctx, in.Text, evidenceOf(in))
				if err != nil {
					return nil, err
				}
				return runners.One(verdict), nil
			}), err
		},
		MaxCalls: func(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			tokens := models.EstimateTokens(in.Text) + evidence.Tokens(spec, in)
			return models.MaxTexts(1, spec.Spec("model"), tokens).Plus(evidence.MaxCalls(env, spec, in))
		},
	}
}

func evidenceOf(in datasets.Input) string {
	return strings.Join(evidence.Texts(in.Evidence), " ")
}
