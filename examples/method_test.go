package examples_test

import (
	"context"
	"log"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// A method maps an input to a prediction. The run scores and stores it, and
// adds the task's trivial baseline.
func Example_ownMethod() {
	registry := components.Builtins()
	registry.Methods = append(registry.Methods, runners.Definition{
		Task: datasets.Normalize,
		Name: "first-words",
		Help: "answers with the post's first words",
		Keys: []settings.Key{{Name: "words", Kind: settings.Int, Default: 20, Range: settings.AtLeast(1), Help: "how many"}},
		Build: func(_ runners.Env, spec *settings.Spec) (runners.Method, error) {
			return runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
				words := strings.Fields(in.Text)
				first := words[:min(len(words), spec.Int("words"))]
				return runners.One(answers.Prediction{Text: strings.Join(first, " ")}), nil
			}), nil
		},
	})
	if err := run("testdata/normalize.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// first-words words=2: ROUGE-1 0.67
	// first-words words=4: ROUGE-1 1.00
	// copy: ROUGE-1 0.80
}
