package classify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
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

// A regression is what the logistic methods share: a train split, and the settings of a fit to it.
// Making one costs next to nothing, since all work waits for the first item.
type regression struct {
	graph *stages.Graph
	train *runners.Training
	spec  *settings.Spec

	// key is that of the stage with all that a method learns. All evaluated splits and all thresholds share it.
	key func() stages.Key
}

func newRegression(env runners.Env, spec *settings.Spec) (regression, error) {
	train, err := env.Train()
	if err != nil {
		return regression{}, err
	}
	first := train.Items[0].Gold.Label
	if !slices.ContainsFunc(train.Items, func(item datasets.Item) bool { return item.Gold.Label != first }) {
		return regression{}, fmt.Errorf("every training row of %s is labelled %q, and a classifier needs two labels or more",
			train.Corpus.Name, first)
	}
	key := sync.OnceValue(func() stages.Key {
		return stages.NewKey("logistic", threshold.Without(spec).Digest(), train.Corpus.Key, labelsOf(train.Items))
	})
	return regression{graph: env.Stages, train: train, spec: spec, key: key}, nil
}

// featuresKey is the key of the stage with the training texts' features, which all settings of the fit share.
func (r regression) featuresKey() stages.Key {
	return stages.NewKey("features", threshold.Without(r.spec).Without("c", "class_weight").Digest(), r.train.Corpus.Key)
}

// weightsFile holds a stored classifier.
const weightsFile = "weights"

// fit returns the classifier for a row of features of each training item. It is stored under the features
// themselves, and not under what made them. So a run makes the same calls whether or not it finds one.
func (r regression) fit(ctx context.Context, rows *logistic.Matrix) (*logistic.Model, error) {
	p := logistic.Problem{
		Rows: rows, Labels: labelsOf(r.train.Items), C: r.spec.Float("c"), Balanced: r.spec.Text("class_weight") == balanced,
	}
	key := stages.NewKey("classifier", logistic.Version, rows.Digest(), p.Labels, p.C, p.Balanced)
	build := func(ctx context.Context, dir string) error {
		model, err := logistic.Fit(ctx, p)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return fault.Input(err)
		}
		if err := os.WriteFile(filepath.Join(dir, weightsFile), model.Encode(), 0o666); err != nil {
			return fault.Fatal(fmt.Errorf("writing to the cache: %w", err))
		}
		return nil
	}
	return stages.Reproducible(ctx, r.graph, key, build, func(dir string) (*logistic.Model, error) {
		data, err := os.ReadFile(filepath.Join(dir, weightsFile))
		if err != nil {
			return nil, err
		}
		return logistic.Decode(data, p)
	})
}

// answer returns a row's probabilities, and the likeliest label.
func answer(model *logistic.Model, row []logistic.Feature) runners.Outputs {
	label, shares := model.Predict(row)
	probabilities := make(map[string]float64, len(shares))
	for i, p := range shares {
		probabilities[model.Classes[i]] = p
	}
	return runners.One(answers.Prediction{Label: label, Probabilities: probabilities})
}
