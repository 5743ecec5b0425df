package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

// readerKeys returns the keys of a method that shows a model evidence, followed by its own.
func readerKeys(prompt string, own ...settings.Key) []settings.Key {
	return slices.Concat(prompting.Keys(prompt), prompting.WithExamples(settings.Key{
		Name: "example_length", Kind: settings.Int, Default: 2000, Range: settings.AtLeast(1),
		Help: "the most characters of an example's evidence; the sentences most like its claim are kept",
	}), evidence.Keys(), own)
}

// A reader is what the prompted methods share: the evidence, and its view in a prompt.
type reader struct {
	finder        *evidence.Finder
	labels        []string
	exampleLength int
}

func newReader(env runners.Env, spec *settings.Spec) (reader, error) {
	if len(env.Labels) == 0 {
		return reader{}, errors.New(`the dataset has no labels to choose from: list them in its key "labels"`)
	}
	finder, err := evidence.New(env, spec)
	return reader{finder, env.Labels, spec.Int("example_length")}, err
}

// complete gives a training item its evidence. What came with it is preferred
// to a search, since a corpus or a file of rankings may serve another split.
func (r reader) complete(ctx context.Context, item datasets.Item) (datasets.Item, error) {
	if r.finder.Retrieves() && len(item.Input.Evidence) > 0 {
		return item, nil
	}
	found, err := r.finder.Search(ctx, item.Input)
	item.Input.Evidence = found.Documents
	return item, err
}

// readerCalls returns the most calls of finding the evidence and the examples, and of asking once.
func readerCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	return prompting.MaxCallsWith(env, spec, in, evidence.MaxCalls(env, spec, in), evidence.Tokens(spec, in))
}

type promptView struct {
	Claim, Language  string
	Evidence, Labels []string
	Meanings         map[string]string
	Examples         []exampleView

	JSON      bool // of direct: whether the reply is to be JSON
	Sentences int  // of two-step: the most to extract
}

type exampleView struct {
	Claim, Label, Answer string
	Evidence             []string
}

// view returns the fields that all prompts have. An example's answer is made from the part of its evidence that is shown.
func (r reader) view(in datasets.Input, examples []datasets.Item, answer func(datasets.Item) string) promptView {
	v := promptView{
		Claim: in.Text, Language: in.LanguageName(), Evidence: evidence.Texts(in.Evidence), Labels: r.labels, Meanings: glosses(r.labels),
	}
	for _, example := range examples {
		example.Input.Evidence = excerpt(example, r.exampleLength)
		shown := exampleView{example.Input.Text, example.Gold.Label, answer(example), evidence.Texts(example.Input.Evidence)}
		v.Examples = append(v.Examples, shown)
	}
	return v
}
