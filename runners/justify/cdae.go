package justify

import (
	"context"
	_ "embed"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed cdae.tmpl
var cdaePrompt string

// cdaeMethod is the paper's baseline of claim-driven extraction, then abstraction.
func cdaeMethod() runners.Definition {
	return style{
		name:  "cdae",
		help:  "extracts the sentences most like the claim, and has a model summarise them in prose",
		keys:  append(prompting.Keys(cdaePrompt), extractorKeys(5, "how many of the sentences most like the claim are summarised")...),
		build: newCDAE,
		maxCalls: func(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			extraction := evidence.MaxCalls(env, spec, in).Plus(extractorCalls(spec, in))
			return prompting.MaxCallsWith(env, spec, in, extraction, min(evidence.Tokens(spec, in), spec.Int("sentences")*sentenceTokens))
		},
	}.definition()
}

type cdae struct {
	extractor
	prompter *prompting.Prompter
}

func newCDAE(env runners.Env, spec *settings.Spec) (summariser, error) {
	extractor, err := newExtractor(env, spec)
	if err != nil {
		return nil, err
	}
	m := &cdae{extractor: extractor}
	m.prompter, err = prompting.New(env, spec, prompting.Question{
		Step: "summary", View: viewProse, MustShow: evidencePart(viewProse, noPassages), Answer: reference,
		Complete: func(ctx context.Context, item datasets.Item) (datasets.Item, error) {
			item, err := env.AddEvidence(ctx, item)
			if err != nil {
				return item, err
			}
			item.Input.Evidence, err = extractor.extract(ctx, item.Input)
			return item, err
		},
	})
	if err != nil {
		return nil, err
	}
	m.prompter.Asker.OnCutOff = noteCutSummary
	return m.summarise, nil
}

func (m *cdae) summarise(ctx context.Context, in datasets.Input) (answers.Prediction, error) {
	sentences, err := m.extract(ctx, in)
	if err != nil {
		return answers.Prediction{}, err
	}
	in.Evidence = sentences
	reply, err := m.prompter.Ask(ctx, in)
	if err != nil {
		return answers.Prediction{}, err
	}
	text, err := readProse(reply)
	return answers.Prediction{Text: text}, err
}

func readProse(reply models.Reply) (string, error) { return reply.Prose("summary", "justification") }

func reference(item datasets.Item) string { return strings.TrimSpace(item.Gold.Text) }

type proseView struct {
	caseView
	Language string
	Examples []caseView
}

func viewProse(in datasets.Input, examples []datasets.Item) any {
	v := proseView{caseView: viewCase(in, ""), Language: in.LanguageName()}
	for _, example := range examples {
		v.Examples = append(v.Examples, viewCase(example.Input, reference(example)))
	}
	return v
}
