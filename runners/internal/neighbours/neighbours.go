// Package neighbours finds the training items that are most like an input.
package neighbours

import (
	"cmp"
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A Neighbour is a training item with the retriever's score for it.
type Neighbour struct {
	datasets.Item
	Score float64
}

// A Finder searches one set of training items with one retriever.
type Finder struct {
	train     *runners.Training
	retriever retrievers.Retriever
	screen    Screen
}

// Keys returns the keys of a method that uses its k nearest neighbours.
func Keys(defaultK int) []settings.Key { return append(SearchKeys(defaultK), DuplicateKeys()...) }

// SearchKeys returns the part of Keys that says how neighbours are ranked and counted.
func SearchKeys(defaultK int) []settings.Key {
	return []settings.Key{
		{Name: "retriever", Kind: settings.Retriever, Default: "bm25-lucene", Help: "finds similar training items"},
		{Name: "k", Kind: settings.Int, Default: defaultK, Range: settings.Between(0, 1e6), Help: "how many training items to use"},
	}
}

// NewFinder returns the finder that a spec describes, for the dataset's train split.
func NewFinder(env runners.Env, spec *settings.Spec) (*Finder, error) {
	train, err := env.Train()
	if err != nil {
		return nil, err
	}
	return NewFinderIn(train, env, spec)
}

// NewFinderIn is NewFinder for any training items.
func NewFinderIn(train *runners.Training, env runners.Env, spec *settings.Spec) (*Finder, error) {
	retriever, err := env.Retriever(spec.Spec("retriever"))
	return &Finder{train: train, retriever: retriever, screen: NewScreen(train, spec)}, err
}

// Nearest returns up to k neighbours that pass the screen, nearest first.
func (f *Finder) Nearest(ctx context.Context, in datasets.Input, k int) ([]Neighbour, error) {
	if k == 0 {
		return nil, nil
	}
	screen := f.screen.For(in)
	query := retrievers.Query{
		ID: in.ID, Text: in.Text, Language: in.Language, Fields: in.Fields, Corpus: f.train.Corpus, Limit: k + len(screen.ownIDs),
	}
	if f.screen.Excludes() {
		query.Limit = max(1, len(f.train.Items)) // the retriever's depth bounds it
	}
	hits, err := f.retriever.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	var found []Neighbour
	for _, hit := range hits {
		item, ok := f.train.Item(hit.ID)
		if !ok {
			return nil, fault.Inputf("the retriever returned %q, which is no id of %s", hit.ID, f.train.Corpus.Name)
		}
		if len(found) < k && screen.Admits(item.Input) {
			found = append(found, Neighbour{item, hit.Score})
		}
	}
	screen.Record(ctx)
	return found, nil
}

// MaxCalls returns the most calls that finding an input's neighbours makes. A spec without a retriever makes none.
func MaxCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	if spec.Has("k") && spec.Int("k") == 0 {
		return nil
	}
	return env.SearchCalls(spec.Spec("retriever"), retrievers.Scope{Text: in.Text})
}

// Record adds the neighbours that a method used to the item's trace.
func Record(ctx context.Context, in datasets.Input, used []Neighbour) {
	record(ctx, in, used, func(gold answers.Gold) string { return cmp.Or(gold.Text, gold.Label) })
}

// RecordLabels is Record for a method that used only their labels, though they may have a gold text too.
func RecordLabels(ctx context.Context, in datasets.Input, used []Neighbour) {
	record(ctx, in, used, func(gold answers.Gold) string { return gold.Label })
}

func record(ctx context.Context, in datasets.Input, used []Neighbour, answer func(answers.Gold) string) {
	examples := make([]trace.Example, len(used))
	for i, n := range used {
		examples[i] = trace.Example{ID: n.Input.ID, Score: n.Score, Text: n.Input.Text, Answer: answer(n.Gold)}
		if n.Input.Text == in.Text {
			trace.Warn(ctx, "an example from the train split has the item's own text")
		}
	}
	trace.AddExamples(ctx, examples...)
}
