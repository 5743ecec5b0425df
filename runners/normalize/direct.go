package normalize

import (
	"context"
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed direct.tmpl
var directPrompt string

const claimSchema = `{"type":"object","properties":{"normalized_claim":{"type":"string"}},` +
	`"required":["normalized_claim"],"additionalProperties":false}`

// directMethod follows Amatya and Setty (2025): one call, with examples or without.
func directMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Normalize,
		Name: "direct",
		Help: "asks a model for the claim, in one call",
		Keys: prompting.Keys(directPrompt),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			prompter, err := prompting.New(env, spec, prompting.Question{Step: "normalize", Schema: json.RawMessage(claimSchema), View: view})
			return direct{prompter}, err
		},
	}
}

type direct struct{ prompter *prompting.Prompter }

func (m direct) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	reply, err := m.prompter.Ask(ctx, in)
	if err != nil {
		return nil, err
	}
	claim, err := readClaim(reply)
	if err != nil {
		return nil, err
	}
	return runners.One(answers.Prediction{Text: claim}), nil
}

// claimReply is the form of a reply, and so of an example's answer.
type claimReply struct {
	Claim string `json:"normalized_claim"`
}

func readClaim(reply models.Reply) (string, error) {
	var answer claimReply
	if err := reply.JSON(&answer); err != nil {
		return "", err
	}
	claim := strings.TrimSpace(answer.Claim)
	if claim == "" {
		return "", models.Failf(models.Unreadable, `the reply's JSON has no "normalized_claim", or an empty one`)
	}
	return claim, nil
}

type promptView struct {
	Post, Language string
	Examples       []exampleView
}

type exampleView struct{ Post, Claim, Answer string }

func view(in datasets.Input, examples []datasets.Item) any {
	v := promptView{Post: in.Text, Language: prompting.LanguageName(in.Language)}
	for _, example := range examples {
		var answer strings.Builder
		encoder := json.NewEncoder(&answer)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(claimReply{example.Gold.Text}) // a string always encodes
		v.Examples = append(v.Examples, exampleView{example.Input.Text, example.Gold.Text, strings.TrimSpace(answer.String())})
	}
	return v
}
