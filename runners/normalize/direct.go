package normalize

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

var (
	//go:embed direct.tmpl
	directPrompt string

	//go:embed direct_text.tmpl
	directTextPrompt string

	//go:embed guidelines.txt
	builtinGuidelines string
)

// directMethod follows Amatya and Setty (2025): one call, with examples or without.
func directMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Normalize,
		Name: "direct",
		Help: "asks a model for the claim, in one call",
		Keys: directKeys(),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			return newDirect(env, spec)
		},
	}
}

// directKeys gives the prompt and the guidelines a default for each form of reply.
func directKeys() []settings.Key {
	keys := prompting.Keys(directPrompt)
	i := slices.Index(settings.Names(keys), "prompt")
	guidelines := settings.Key{Name: "guidelines", Kind: settings.Prompt, Help: "a file of plain text that says what a good claim is, for every step's prompt"}
	with := func(key settings.Key, reply string, text any) settings.Key {
		key.When, key.Default = settings.When{Key: "reply", Is: []string{reply}}, text
		return key
	}
	return slices.Replace(keys, i, i+1, prompting.ReplyKey(),
		with(keys[i], "json", directPrompt), with(keys[i], "text", directTextPrompt),
		with(guidelines, "json", builtinGuidelines), with(guidelines, "text", nil))
}

type direct struct {
	form
	guidelines string
	prompter   *prompting.Prompter
}

func newDirect(env runners.Env, spec *settings.Spec) (*direct, error) {
	m := &direct{form: formOf(spec), guidelines: strings.TrimSpace(spec.Source("guidelines").Text)}
	var err error
	if m.prompter, err = prompting.New(env, spec, prompting.Question{Step: draftStep, Schema: m.schema, View: m.view, Answer: m.answer}); err != nil {
		return nil, err
	}
	if m.guidelines == "" || m.guidelines == strings.TrimSpace(builtinGuidelines) {
		return m, nil
	}
	return m, prompting.CheckShows(spec.Source("prompt"), promptView{}, promptView{Guidelines: m.guidelines}, "the guidelines", "{{.Guidelines}}")
}

func (m *direct) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	claim, err := m.claimIn(m.prompter.Ask(ctx, in))
	if err != nil {
		return nil, err
	}
	return runners.One(answers.Prediction{Text: claim}), nil
}

type promptView struct {
	Post, Language, Guidelines string
	Foreign                    bool // some example is in another language
	Examples                   []exampleView
}

type exampleView struct{ Post, Language, Claim, Answer string }

func (m *direct) view(in datasets.Input, examples []datasets.Item) any {
	v := promptView{Post: in.Text, Language: languages.Name(in.Language), Guidelines: m.guidelines}
	for _, example := range examples {
		language := languages.Name(example.Input.Language)
		v.Foreign = v.Foreign || language != v.Language
		v.Examples = append(v.Examples, exampleView{example.Input.Text, language, example.Gold.Text, m.write(example.Gold.Text)})
	}
	return v
}

func (m *direct) answer(item datasets.Item) string {
	if strings.TrimSpace(item.Gold.Text) == "" {
		return ""
	}
	return m.write(item.Gold.Text)
}
