package examples_test

import (
	"log"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

const precedentPrompt = `Claim: {{.Claim}}
{{range .Evidence}}Evidence: {{.}}
{{end}}
Answer with one of {{json .Labels}}.
{{range .Precedents}}The verdict on the similar claim "{{.Input.Text}}" was:
{{.Gold.Label}}
{{end}}`

// precedentView is what the template sees.
type precedentView struct {
	Claim            string
	Evidence, Labels []string
	Precedents       []datasets.Item
}

// precedentMethod shows a model a claim's evidence, and the verdicts on other claims.
func precedentMethod() runners.Definition {
	// Reading adds the keys of evidence, and finds the passages of each claim, example and training row.
	return evidence.Reading(runners.Definition{
		Task: datasets.Verify,
		Name: "precedent",
		Help: "asks for a verdict, given the evidence and the verdicts on other claims",
		Keys: prompting.Keys(precedentPrompt), // these choose the model and the examples
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			return prompting.NewLabeller(env, spec, prompting.Question{
				Step: "verdict",
				View: func(in datasets.Input, examples []datasets.Item) any {
					return precedentView{in.Text, evidence.Texts(in.Evidence), env.Labels, examples}
				},
			})
		},
		MaxCalls: prompting.MaxCalls,
	})
}

// A prompted method describes its question. Choosing the examples, finding the
// evidence, caching and fine-tuning come from the packages that it uses. The model
// here repeats the prompt's last line, so it follows the most similar training claim.
func Example_ownPromptedMethod() {
	registry := components.Builtins()
	registry.Methods = append(registry.Methods, precedentMethod())
	registry.Providers = append(registry.Providers, lastLineProvider())
	if err := runConfig("testdata/prompted.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// precedent: accuracy 1.00
	// majority: accuracy 0.50
}
