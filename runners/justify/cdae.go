package justify

import (
	"cmp"
	"context"
	_ "embed"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed cdae.tmpl
var cdaePrompt string

// cdaeMethod is the paper's baseline of claim-driven extraction, then abstraction.
func cdaeMethod() runners.Definition {
	keys := append(prompting.Keys(cdaePrompt), extractorKeys(5, "how many of the sentences most like the claim are summarised")...)
	return define("cdae", "extracts the sentences most like the claim, and has a model summarise them in prose", keys, newCDAE)
}

type cdae struct {
	extractor
	prompter *prompting.Prompter
	finder   *evidence.Finder
}

func newCDAE(env runners.Env, spec *settings.Spec, finder *evidence.Finder) (_ summariser, err error) {
	m := &cdae{finder: finder}
	if m.extractor, err = newExtractor(env, spec); err != nil {
		return nil, err
	}
	if m.prompter, err = prompting.New(env, spec, prompting.Question{Step: "summary", View: viewProse, Answer: reference, Complete: m.complete}); err != nil {
		return nil, err
	}
	return m.summarise, checkShowsEvidence(spec.Source("prompt"), viewProse, "the evidence", "{{range .Passages}}…{{end}}")
}

func (m *cdae) summarise(ctx context.Context, in datasets.Input) (answers.Prediction, error) {
	var awaited error
	if in.Evidence, awaited = m.extract(ctx, in); awaited != nil && !prompting.Awaited(awaited) {
		return answers.Prediction{}, awaited
	}
	reply, err := m.prompter.Ask(ctx, in)
	if models.StatusOf(err) == models.CutOff && reply.Text != "" { // max_tokens is a summary's limit on length
		trace.Count(ctx, "cut summaries", 1)
		trace.Warn(ctx, "the summary reached max_tokens, and was kept as far as it went")
		err = nil
	}
	if err != nil {
		return answers.Prediction{}, err
	}
	text, err := readProse(reply)
	return answers.Prediction{Text: text}, cmp.Or(awaited, err)
}

func readProse(reply models.Reply) (string, error) { return reply.Prose("summary", "justification") }

func (m *cdae) complete(ctx context.Context, item datasets.Item) (_ datasets.Item, err error) {
	var awaited error
	if item.Input, awaited = withEvidence(ctx, m.finder, item.Input); awaited != nil && !prompting.Awaited(awaited) {
		return item, awaited
	}
	item.Input.Evidence, err = m.extract(ctx, item.Input)
	return item, cmp.Or(err, awaited)
}

func reference(item datasets.Item) string { return strings.TrimSpace(item.Gold.Text) }

type proseView struct {
	caseView
	Language string
	Examples []caseView
}

func viewProse(in datasets.Input, examples []datasets.Item) any {
	v := proseView{caseView: viewCase(in, ""), Language: languages.Name(in.Language)}
	for _, example := range examples {
		v.Examples = append(v.Examples, viewCase(example.Input, reference(example)))
	}
	return v
}
