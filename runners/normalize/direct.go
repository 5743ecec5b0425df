package normalize

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed direct.tmpl
var directPrompt string

//go:embed direct_text.tmpl
var directTextPrompt string

const claimSchema = `{"type":"object","properties":{"normalized_claim":{"type":"string"}},` +
	`"required":["normalized_claim"],"additionalProperties":false}`

// A form is a way for a reply to hold the claim.
type form struct {
	schema json.RawMessage
	write  func(claim string) string
	read   func(reply models.Reply) (string, error)
}

// directMethod follows Amatya and Setty (2025): one call, with examples or without.
func directMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Normalize,
		Name: "direct",
		Help: "asks a model for the claim, in one call",
		Keys: directKeys(),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			f := form{json.RawMessage(claimSchema), writeClaim, readClaim}
			if spec.Text("reply") == "text" {
				f = form{nil, strings.TrimSpace, readText}
			}
			prompter, err := prompting.New(env, spec, prompting.Question{Step: "normalize", Schema: f.schema, View: f.view, Answer: f.answer})
			return direct{prompter, f}, err
		},
	}
}

// directKeys gives the prompt a default for each form of reply.
func directKeys() []settings.Key {
	keys := prompting.Keys(directPrompt)
	i := slices.Index(settings.Names(keys), "prompt")
	forJSON, forText := keys[i], keys[i]
	forJSON.When = settings.When{Key: "reply", Is: []string{"json"}}
	forText.When, forText.Default = settings.When{Key: "reply", Is: []string{"text"}}, directTextPrompt
	reply := settings.Key{
		Name: "reply", Kind: settings.Text, Default: "json", Choices: []string{"json", "text"},
		Help: "the form that is asked for, taught and read: a JSON object, or the bare claim for a model such as T5 that can't write braces",
	}
	return slices.Replace(keys, i, i+1, reply, forJSON, forText)
}

type direct struct {
	prompter *prompting.Prompter
	form     form
}

func (m direct) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	reply, err := m.prompter.Ask(ctx, in)
	if err != nil {
		return nil, err
	}
	claim, err := m.form.read(reply)
	if err != nil {
		return nil, err
	}
	return runners.One(answers.Prediction{Text: claim}), nil
}

// claimReply is the form of a reply, and so of an example's answer.
type claimReply struct {
	Claim string `json:"normalized_claim"`
}

func writeClaim(claim string) string {
	var answer strings.Builder
	encoder := json.NewEncoder(&answer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(claimReply{claim}) // a string always encodes
	return strings.TrimSpace(answer.String())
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

func readText(reply models.Reply) (string, error) {
	claim := strings.TrimSpace(reply.Text)
	if claim == "" {
		return "", models.Failf(models.Unreadable, "the reply is empty")
	}
	return claim, nil
}

type promptView struct {
	Post, Language string
	Examples       []exampleView
}

type exampleView struct{ Post, Claim, Answer string }

func (f form) view(in datasets.Input, examples []datasets.Item) any {
	v := promptView{Post: in.Text, Language: languages.Name(in.Language)}
	for _, example := range examples {
		v.Examples = append(v.Examples, exampleView{example.Input.Text, example.Gold.Text, f.write(example.Gold.Text)})
	}
	return v
}

func (f form) answer(item datasets.Item) string {
	if strings.TrimSpace(item.Gold.Text) == "" {
		return ""
	}
	return f.write(item.Gold.Text)
}
