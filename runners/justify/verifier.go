package justify

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/pairs"
	"github.com/claimgrid/claimgrid/runners/internal/trainingdata"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed verifier.tmpl
var verifierPrompt string

// The values of the "verify" key.
const (
	prompted = "prompted"
	encoder  = "encoder"
)

// A verifier labels a claim by its summary. It reads no evidence.
type verifier func(ctx context.Context, in datasets.Input, summary string) (string, error)

func verifierKeys() []settings.Key {
	when := func(kinds ...string) settings.When { return settings.When{Key: "verify", Is: kinds} }
	keys := []settings.Key{
		{
			Name: "verify", Kind: settings.Text, Choices: []string{prompted, encoder},
			Help: "how the claim and the summary give a verdict; without it there is none",
		},
		{
			Name: "verifier", Kind: settings.Model, Required: true, When: when(prompted, encoder),
			Help: "the chat model or the pair encoder that gives it",
		},
	}
	keys = append(keys, models.PromptKeys(settings.Key{
		Name: "verifier_prompt", Kind: settings.Prompt, Default: verifierPrompt, When: when(prompted),
		Help: "a template to use in place of the built-in one",
	})...)
	for _, key := range pairs.GraphKeys() {
		key.When = when(encoder)
		keys = append(keys, key)
	}
	return keys
}

// verifierCalls returns the one call of a verifier, if the spec has one.
func verifierCalls(spec *settings.Spec, in datasets.Input) models.MaxCalls {
	const summaryTokens = 5 * sentenceTokens
	tokens := models.EstimateTokens(spec.Source("verifier_prompt").Text+in.Text) + summaryTokens
	if spec.Text("verify") == prompted {
		return models.MaxChats(1, spec.Spec("verifier"), tokens)
	}
	return models.MaxTexts(1, spec.Spec("verifier"), tokens)
}

// newVerifier returns nil for a spec that asks for no verdict. A derived model
// learns from the summaries of the training rows.
func newVerifier(env runners.Env, spec *settings.Spec, summary pairs.Summary) (verifier, error) {
	switch {
	case !spec.Has("verify"):
		return nil, nil
	case len(env.Labels) == 0:
		return nil, errors.New(`a verdict needs labels, and the dataset has none: list them with its key "labels"`)
	case spec.Text("verify") == prompted:
		return newPromptedVerifier(env, spec, summary)
	}
	v, err := pairs.New(env, spec.Spec("verifier"), spec, summary)
	return func(ctx context.Context, in datasets.Input, summary string) (string, error) {
		return v.Label(ctx, in.Text, summary)
	}, err
}

type verdictView struct {
	Claim, Summary, Language string
	Labels                   []string
	ask.Named
}

// askingSpec returns the verifier's settings under the names that a prompter knows.
func askingSpec(spec *settings.Spec) (*settings.Spec, error) {
	table := map[string]any{"model": spec.Spec("verifier")}
	for key, value := range spec.All() {
		if name, ok := strings.CutPrefix(key.Name, "verifier_"); ok {
			table[name] = value
		}
	}
	return settings.Decode(prompted, prompting.Keys(verifierPrompt), table, nil)
}

// newPromptedVerifier asks about an input whose one piece of evidence is the summary.
func newPromptedVerifier(env runners.Env, spec *settings.Spec, summary pairs.Summary) (verifier, error) {
	asking, err := askingSpec(spec)
	if err != nil {
		return nil, err
	}
	view := func(in datasets.Input, _ []datasets.Item) any {
		return verdictView{in.Text, strings.Join(evidence.Texts(in.Evidence), "\n"), in.LanguageName(), env.Labels, ask.FieldsOf(in.Fields)}
	}
	labeller, err := prompting.NewLabeller(env, asking, prompting.Question{
		Step: "verdict", Schema: prompting.LabelSchema(env.Labels), View: view,
		MustShow: evidencePart(view, "never shows the summary: add {{.Summary}}"),
		Complete: func(ctx context.Context, item datasets.Item) (datasets.Item, error) {
			text, err := summary(ctx, item.Input)
			item.Input.Evidence = []datasets.Document{{Text: text}}
			if trainingdata.SkipsRow(err) {
				item.Gold.Label, err = "", nil
			}
			return item, err
		},
	})
	if err != nil {
		return nil, fmt.Errorf("the verifier: %w", err)
	}
	return func(ctx context.Context, in datasets.Input, summary string) (string, error) {
		in.Evidence = []datasets.Document{{Text: summary}}
		outputs, err := labeller.Predict(ctx, in)
		return outputs[""].Label, err
	}, nil
}
