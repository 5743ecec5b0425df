package baselines

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Nearest returns a task's method "nearest".
func Nearest(task datasets.Task) runners.Definition {
	return runners.Definition{
		Task:     task,
		Name:     "nearest",
		Help:     "answers with the most frequent label of the k most similar training items",
		Keys:     neighbours.Keys(1),
		MaxCalls: neighbours.MaxCalls,
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			finder, err := neighbours.NewFinder(env, spec)
			if err != nil {
				return nil, err
			}
			fallback, err := commonest(env)
			return nearest{finder, spec.Int("k"), fallback}, err
		},
	}
}

type nearest struct {
	finder   *neighbours.Finder
	k        int
	fallback answers.Prediction
}

func (m nearest) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	found, err := m.finder.Nearest(ctx, in, m.k)
	if err != nil {
		return nil, err
	}
	neighbours.RecordLabels(ctx, in, found)
	if len(found) == 0 {
		trace.Warn(ctx, "no training item was found, so the answer is the majority class")
		return runners.One(m.fallback), nil
	}
	votes := make([]string, len(found))
	for i, n := range found {
		votes[i] = n.Gold.Label
	}
	return runners.One(answers.Prediction{Label: labels.Majority(votes), Probabilities: labels.Shares(votes)}), nil
}
