package justify

import (
	"context"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/baselines"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
)

func leadMethod() runners.Definition {
	random := baselines.Random(datasets.Justify)
	sentences := settings.Key{Name: "sentences", Kind: settings.Int, Default: 3, Range: settings.AtLeast(1), Help: "how many"}
	return runners.Definition{
		Task:     datasets.Justify,
		Name:     "lead",
		Help:     "answers with the first sentences of the item's own evidence, or else with the claim, and draws a label: the floor",
		Keys:     append([]settings.Key{sentences}, random.Keys...),
		Predicts: func(*settings.Spec) []metrics.Kind { return []metrics.Kind{metrics.Text, metrics.Label} },
		Build: func(env runners.Env, spec *settings.Spec) (_ runners.Method, err error) {
			var draw runners.Method
			if len(env.Labels) > 0 {
				draw, err = random.Build(env, spec)
			}
			return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
				prediction := answers.Prediction{Text: lead(in.Evidence, spec.Int("sentences"))}
				if prediction.Text == "" {
					prediction.Text = in.Text
				}
				if draw == nil {
					return runners.One(prediction), nil
				}
				drawn, err := draw.Predict(ctx, in)
				prediction.Label = drawn[""].Label
				return runners.One(prediction), err
			}), err
		},
	}
}

// majorityMethod is the floor for verdicts where one label prevails. It writes no text.
func majorityMethod() runners.Definition {
	definition := baselines.Majority(datasets.Justify)
	definition.Predicts = func(*settings.Spec) []metrics.Kind { return []metrics.Kind{metrics.Label} }
	return definition
}

func lead(passages []datasets.Document, n int) string {
	all := sentencesOf(passages)
	return strings.Join(evidence.Texts(all[:min(n, len(all))]), " ")
}

// humanMethod is the paper's baseline of verdicts from the human-written article.
func humanMethod() runners.Definition {
	definition := style{
		name: "human",
		help: "passes the evidence on as people wrote it, so that the verdict comes from the whole text",
		build: func(runners.Env, *settings.Spec) (summariser, error) {
			return func(_ context.Context, in datasets.Input) (answers.Prediction, error) {
				return answers.Prediction{Text: strings.TrimSpace(strings.Join(evidence.Texts(in.Evidence), "\n"))}, nil
			}, nil
		},
		maxCalls: evidence.MaxCalls,
	}.definition()
	definition.CopiesEvidence = true
	return definition
}
