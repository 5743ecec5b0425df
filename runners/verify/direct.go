package verify

import (
	"context"
	_ "embed"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/prompting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed direct.tmpl
var directPrompt string

// directMethod follows Acosta, Morales and Gómez-Adorno (2025): the claim and
// its evidence go in as JSON, and a label alone comes out.
func directMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Verify,
		Name: "direct",
		Help: "asks a model for the verdict, given the claim and the evidence that came with it",
		Keys: prompting.Keys(directPrompt),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			m := &direct{labels: env.Labels}
			var err error
			m.labeller, err = prompting.NewLabeller(env, spec, prompting.Question{Step: "verdict", View: m.view})
			return m, err
		},
	}
}

type direct struct {
	labeller runners.Method
	labels   []string
}

func (m *direct) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	if len(in.Evidence) == 0 {
		trace.Warn(ctx, "the claim came without evidence")
	}
	for _, document := range in.Evidence {
		trace.AddEvidence(ctx, trace.Passage{ID: document.ID, Text: document.Text})
	}
	return m.labeller.Predict(ctx, in)
}

type promptView struct {
	Claim, Language  string
	Evidence, Labels []string
	Examples         []exampleView
}

type exampleView struct {
	Claim, Label string
	Evidence     []string
}

func (m *direct) view(in datasets.Input, examples []datasets.Item) any {
	v := promptView{Claim: in.Text, Language: languages.Name(in.Language), Evidence: texts(in.Evidence), Labels: m.labels}
	for _, example := range examples {
		v.Examples = append(v.Examples, exampleView{example.Input.Text, example.Gold.Label, texts(example.Input.Evidence)})
	}
	return v
}

func texts(documents []datasets.Document) []string {
	list := make([]string, len(documents))
	for i, document := range documents {
		list[i] = document.Text
	}
	return list
}
