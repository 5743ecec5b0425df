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
			label, err := constantLabel(env, spec)
			return runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) {
				return runners.One(answers.Prediction{Label: label}), nil
			}), err
		},
	}
}

func constantLabel(env runners.Env, spec *settings.Spec) (string, error) {
	if !spec.Has("label") {
		label, err := commonestLabel(env)
		if err != nil {
			return "", fmt.Errorf(`%w; or name the majority class with the key "label"`, err)
		}
		return label, nil
	}
	i := slices.IndexFunc(env.Labels, func(label string) bool { return strings.EqualFold(label, spec.Text("label")) })
	if i < 0 {
		return "", suggest.Unknown("label", spec.Text("label"), env.Labels)
	}
	return env.Labels[i], nil
}

// commonestLabel returns the train split's most frequent label; of several,
// the first in the label set.
func commonestLabel(env runners.Env) (string, error) {
	train, err := env.Train()
	if err != nil {
		return "", err
	}
	votes := slices.Clone(env.Labels)
	for _, item := range train.Items {
		votes = append(votes, item.Gold.Label)
	}
	return labels.Majority(votes), nil
}
