package normalize

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

func copyMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Normalize,
		Name: "copy",
		Help: "answers with the post itself: the floor that a system must beat",
		Build: func(runners.Env, *settings.Spec) (runners.Method, error) {
			return runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
				return runners.One(answers.Prediction{Text: in.Text}), nil
			}), nil
		},
	}
}
