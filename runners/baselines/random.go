package baselines

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
	"github.com/claimgrid/claimgrid/settings"
)

// Random returns a task's method "random".
func Random(task datasets.Task) runners.Definition {
	return runners.Definition{
		Task: task,
		Name: "random",
		Help: "draws a label, each with the same chance: the floor for a dataset without a train split",
		Keys: []settings.Key{{Name: "seed", Kind: settings.Int, Default: 1, Help: "seeds the draws"}},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			if len(env.Labels) == 0 {
				return nil, errors.New(`the dataset's files show no labels: list them with its key "labels"`)
			}
			chances := labels.Shares(env.Labels)
			return runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
				draws := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, spec.Int("seed"), " ", in.ID, " ", in.Text))))
				return runners.One(answers.Prediction{Label: env.Labels[draws.IntN(len(env.Labels))], Probabilities: chances}), nil
			}), nil
		},
	}
}
