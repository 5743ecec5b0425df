package pairs

import (
	"context"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/threshold"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Method returns the method of the task verify, in which the evidence that came
// with a claim stands for its summary.
func Method() runners.Definition {
	model := settings.Key{
		Name: "model", Kind: settings.Model, Required: true,
		Help: "the [models] table of the classifier, which learns from pairs if it has a train table",
	}
	return threshold.Add(runners.Definition{
		Task: datasets.Verify,
		Name: "encoder",
		Help: "answers with the most probable label of a classifier that reads the claim and its evidence as a " +
			"pair, and perhaps a knowledge graph",
		Keys: append([]settings.Key{model}, GraphKeys()...),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			v, err := New(env, spec.Spec("model"), spec, func(_ context.Context, in datasets.Input) (string, error) {
				return evidenceOf(in), nil
			})
			return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
				if len(in.Evidence) == 0 {
					trace.Warn(ctx, "the claim came without evidence")
				}
				for _, document := range in.Evidence {
					trace.AddEvidence(ctx, trace.Passage{ID: document.ID, Text: document.Text})
				}
				verdict, err := v.verdict(ctx, in.Text, evidenceOf(in))
				if err != nil {
					return nil, err
				}
				return runners.One(verdict), nil
			}), err
		},
		MaxCalls: func(_ runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			return models.MaxTexts(1, spec.Spec("model"), models.EstimateTokens(in.Text+evidenceOf(in)))
		},
	}, threshold.Holdout)
}

func evidenceOf(in datasets.Input) string {
	return strings.Join(evidence.Texts(in.Evidence), " ")
}
