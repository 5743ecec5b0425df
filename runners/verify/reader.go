package verify

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

// readerKeys returns the keys of a method that shows a model examples with their evidence.
func readerKeys(prompt string) []settings.Key {
	return append(prompting.Keys(prompt), prompting.WithExamples(settings.Key{
		Name: "example_length", Kind: settings.Int, Default: 2000, Range: settings.AtLeast(1),
		Help: "the most characters of an example's evidence; the sentences most like its claim are kept",
	})...)
}

// A reader is what the prompted methods share: how claims and their evidence are shown.
type reader struct {
	labelSet
	exampleLength int
}

func newReader(env runners.Env, spec *settings.Spec) (reader, error) {
	set, err := labelsOf(env)
	return reader{set, spec.Int("example_length")}, err
}

// ownEvidenceFirst returns the CompleteExample of a question. An example keeps the evidence that came with
// it and is not searched for, since a corpus or a file of rankings may serve another split. A row that
// a model is fine-tuned on does not, or the model would learn from better evidence than it is given later.
func ownEvidenceFirst(env runners.Env, spec *settings.Spec) prompting.Completion {
	return func(ctx context.Context, item datasets.Item) (datasets.Item, error) {
		if spec.Has("evidence") && len(item.Input.Evidence) > 0 {
			return item, nil
		}
		return env.AddEvidence(ctx, item)
	}
}

type promptView struct {
	Claim, Language  string
	Evidence, Labels []string
	Meanings         map[string]string
	Examples         []exampleView
	caseView

	JSON      bool // of direct: whether the reply is to be JSON
	Sentences int  // of two-step: the most to extract
}

type exampleView struct {
	Claim, Label, Answer string
	Evidence             []string
	caseView
}

// A caseView has the named fields of a claim and of its evidence.
type caseView struct {
	ask.Named
	documents []datasets.Document
}

func viewCase(in datasets.Input) caseView { return caseView{ask.FieldsOf(in.Fields), in.Evidence} }

// Passages is the evidence with its fields. As a method, it costs nothing in a prompt that does not show it.
func (v caseView) Passages() []ask.Passage { return ask.Passages(v.documents) }

// view returns the fields that all prompts have. An example's answer is made from the part of its evidence that is shown.
func (r reader) view(in datasets.Input, examples []datasets.Item, answer func(datasets.Item) string) promptView {
	v := promptView{
		Claim: in.Text, Language: in.LanguageName(), Evidence: evidence.Texts(in.Evidence), Labels: r.labels, Meanings: r.glosses(),
		caseView: viewCase(in),
	}
	for _, example := range examples {
		example.Input.Evidence = r.excerpt(example, r.exampleLength)
		v.Examples = append(v.Examples, exampleView{
			Claim: example.Input.Text, Label: example.Gold.Label, Answer: answer(example),
			Evidence: evidence.Texts(example.Input.Evidence), caseView: viewCase(example.Input),
		})
	}
	return v
}
