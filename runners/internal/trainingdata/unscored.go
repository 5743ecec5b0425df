package trainingdata

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// Unscored returns the training rows that have a label, less any that are scored.
func Unscored(env runners.Env) (rows []datasets.Item, err error) {
	if env.UnscoredTrain != nil {
		rows, err = env.UnscoredTrain()
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row datasets.Item) bool { return row.Gold.Label == "" })
	if err == nil && len(rows) == 0 {
		err = errors.New(`it learns from labelled rows, and the dataset has none apart from those that are scored: ` +
			`give it a train split, or give the scored split "folds"`)
	}
	return rows, err
}

// Without returns an Env in which a method learns from the rows that Unscored gave, less some that are held out.
func Without(env runners.Env, unscored, held []datasets.Item) runners.Env {
	isHeld := map[folds.Document]bool{}
	for _, row := range held {
		isHeld[folds.DocumentOf(row)] = true
	}
	rest := slices.DeleteFunc(slices.Clone(unscored), func(row datasets.Item) bool { return isHeld[folds.DocumentOf(row)] })
	inner := env
	train := sync.OnceValue(func() *runners.Training { return runners.NewTraining("the train split", rest) })
	inner.Train = func() (*runners.Training, error) { return train(), nil }
	inner.UnscoredTrain = func() ([]datasets.Item, error) { return rest, nil }
	inner.Model = func(spec *settings.Spec, objective training.Objective) (training.Handle, error) {
		examples := objective.Examples
		if examples == nil || !training.IsDerived(spec) {
			return env.Model(spec, objective)
		}
		// A fine-tuned model gets its rows from its own table, which may name other datasets too. So rows are taken away.
		isBarred, err := othersThan(env, rest)
		if err != nil {
			return nil, err
		}
		objective.Examples = func(ctx context.Context, rows []datasets.Item) ([]models.Example, error) {
			return examples(ctx, slices.DeleteFunc(slices.Clone(rows), isBarred))
		}
		return env.Model(spec, objective)
	}
	return inner
}

// othersThan returns the test for a row of the train split that is not one of some.
func othersThan(env runners.Env, kept []datasets.Item) (func(datasets.Item) bool, error) {
	all, err := env.Train()
	if err != nil {
		return nil, err
	}
	isKept := map[string]bool{}
	for _, row := range kept {
		isKept[row.Input.ID] = true
	}
	return func(row datasets.Item) bool {
		own, found := all.Item(row.Input.ID) // files without ids number their rows alike
		return found && own.Input.Text == row.Input.Text && !isKept[row.Input.ID]
	}, nil
}
