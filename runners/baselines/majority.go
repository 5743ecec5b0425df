// Package baselines holds the methods without a model that every task with
// labels has.
package baselines

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/settings"
)

// Majority returns a task's method "majority".
func Majority(task datasets.Task) runners.Definition {
	return runners.Definition{
		Task: task,
		Name: "majority",
		Help: "always answers with the train split's most frequent label",
		Keys: []settings.Key{
			{Name: "label", Kind: settings.Text, Help: "the label to give instead, for a dataset without a train split"},
		},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			prediction, err := constant(env, spec)
			return runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) {
				return runners.One(prediction), nil
			}), err
		},
	}
}

func constant(env runners.Env, spec *settings.Spec) (answers.Prediction, error) {
	if !spec.Has("label") {
		prediction, err := commonest(env)
		if err != nil {
			return prediction, fmt.Errorf(`%w; or name the majority class with the key "label"`, err)
		}
		return prediction, nil
	}
	i := slices.IndexFunc(env.Labels, func(label string) bool { return strings.EqualFold(label, spec.Text("label")) })
	if i < 0 {
		return answers.Prediction{}, suggest.Unknown("label", spec.Text("label"), env.Labels)
	}
	return answers.Prediction{Label: env.Labels[i], Probabilities: map[string]float64{env.Labels[i]: 1}}, nil
}

// commonest answers with the train split's most frequent label; of several, the first
// in the label set. The probabilities are the labels' shares of the train split.
func commonest(env runners.Env) (answers.Prediction, error) {
	train, err := env.Train()
	if err != nil {
		return answers.Prediction{}, err
	}
	votes := slices.Clone(env.Labels)
	for _, item := range train.Items {
		votes = append(votes, item.Gold.Label)
	}
	given := slices.DeleteFunc(slices.Clone(votes[len(env.Labels):]), func(label string) bool { return label == "" })
	return answers.Prediction{Label: labels.Majority(votes), Probabilities: labels.Shares(given)}, nil
}
