package normalize

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/ask"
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
			return newDirect(env, spec, styleOf(spec))
		},
		MaxCalls:      prompting.MaxCalls,
		TrainsForTask: true,
	}
}

// directKeys gives the prompt and the guidelines a default for each form of reply.
func directKeys() []settings.Key {
	keys := prompting.KeysByReply(directPrompt, directTextPrompt)
	guidelines := settings.Key{
		Name: "guidelines", Kind: settings.Prompt, Help: "a file of plain text that says what a good claim is, for every step's prompt",
	}
	return slices.Insert(keys, slices.Index(settings.Names(keys), "schema"), prompting.ByReply(guidelines, builtinGuidelines, nil)...)
}

// A style is what every step is told of the claim: its guidelines, and the form of the reply.
type style struct {
	form
	guidelines string
}

func styleOf(spec *settings.Spec) style {
	return style{formOf(spec), strings.TrimSpace(spec.Source("guidelines").Text)}
}

type direct struct {
	style
	prompter *prompting.Prompter
}

func newDirect(env runners.Env, spec *settings.Spec, s style) (*direct, error) {
	question := prompting.Question{Step: "normalize", Schema: s.schema, View: s.view, Answer: s.answer}
	if s.guidelines != "" && s.guidelines != strings.TrimSpace(builtinGuidelines) {
		question.MustShow = []ask.Part{{
			One: promptView{}, Other: promptView{Guidelines: s.guidelines}, Complaint: "never shows the guidelines: add {{.Guidelines}}",
		}}
	}
	prompter, err := prompting.New(env, spec, question)
	return &direct{s, prompter}, err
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
	ask.Named
}

type exampleView struct {
	Post, Language, Claim, Answer string
	ask.Named
}

func (s style) view(in datasets.Input, examples []datasets.Item) any {
	v := promptView{Post: in.Text, Language: in.LanguageName(), Guidelines: s.guidelines, Named: ask.FieldsOf(in.Fields)}
	for _, example := range examples {
		language := example.Input.LanguageName()
		v.Foreign = v.Foreign || language != v.Language
		shown := exampleView{example.Input.Text, language, example.Gold.Text, s.write(example.Gold.Text), ask.FieldsOf(example.Input.Fields)}
		v.Examples = append(v.Examples, shown)
	}
	return v
}

func (s style) answer(item datasets.Item) string {
	if strings.TrimSpace(item.Gold.Text) == "" {
		return ""
	}
	return s.write(item.Gold.Text)
}
