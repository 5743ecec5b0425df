package classify

import (
	"context"
	"fmt"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
	"github.com/claimgrid/claimgrid/runners/internal/threshold"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// The values of the "class_weight" key.
const (
	balanced   = "balanced"
	unweighted = "none"
)

func regressionKeys(classWeight string) []settings.Key {
	return []settings.Key{
		{Name: "c", Kind: settings.Float, Default: 1.0, Range: settings.Between(1e-6, 1e6), Help: "the inverse strength of the L2 penalty"},
		{
			Name: "class_weight", Kind: settings.Text, Default: classWeight, Choices: []string{balanced, unweighted},
			Help: "whether each class counts alike in the loss, or each item",
		},
	}
}

// A regression is what the logistic methods share: a train split, and the key of
// the stage that fits a model to it. All evaluated splits share that stage.
type regression struct {
	graph   *stages.Graph
	key     stages.Key
	texts   []string
	problem logistic.Problem // as yet without rows
}

func newRegression(env runners.Env, spec *settings.Spec) (regression, error) {
	train, err := env.Train()
	if err != nil {
		return regression{}, err
	}
	labels := labelsOf(train.Items)
	if len(distinct(labels)) < 2 {
		return regression{}, fmt.Errorf("every training row of %s is labelled %q, and a classifier needs two labels or more",
			train.Corpus.Name, labels[0])
	}
	key := stages.NewKey("logistic", threshold.Without(spec).Digest(), train.Corpus.Key, labels)
	return regression{
		graph: env.Stages, key: key, texts: textsOf(train.Items),
		problem: logistic.Problem{Labels: labels, C: spec.Float("c"), Balanced: spec.Text("class_weight") == balanced},
	}, nil
}

// fit learns from one row of features for each of r.texts.
func (r regression) fit(ctx context.Context, rows [][]logistic.Feature, width int) (*logistic.Model, error) {
	r.problem.Rows, r.problem.Width = rows, width
	model, err := logistic.Fit(ctx, r.problem)
	if ctx.Err() == nil {
		err = fault.Input(err)
	}
	return model, err
}

// answer returns a row's probabilities, and the likeliest label.
func answer(model *logistic.Model, row []logistic.Feature) runners.Outputs {
	probabilities := make(map[string]float64, len(model.Classes))
	for i, p := range model.Probabilities(row) {
		probabilities[model.Classes[i]] = p
	}
	return runners.One(answers.Prediction{Label: model.Predict(row), Probabilities: probabilities})
}
