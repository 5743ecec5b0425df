package prompting

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// An exampleSource gives each input its examples.
type exampleSource struct {
	spec     *settings.Spec
	question Question
	choose   chooser // nil for zero-shot prompting
}

// A chooser returns an input's examples. The one that is dropped last comes first.
type chooser func(ctx context.Context, in datasets.Input) ([]neighbours.Neighbour, error)

func newExampleSource(env runners.Env, spec *settings.Spec, question Question) (exampleSource, error) {
	choose, err := newChooser(env, spec, question)
	return exampleSource{spec, question, choose}, err
}

// find returns an input's examples, each complete, in the order of the chooser.
func (s exampleSource) find(ctx context.Context, in datasets.Input) ([]neighbours.Neighbour, error) {
	if s.choose == nil {
		return nil, nil
	}
	found, err := s.choose(ctx, in)
	if err != nil {
		return nil, err
	}
	examples := make([]neighbours.Neighbour, 0, len(found))
	err = ask.Each(slices.Values(found), func(example neighbours.Neighbour) (err error) {
		example.Item, err = s.question.CompleteExample.aside(ctx, example.Item)
		examples = append(examples, example)
		return err
	})
	if err != nil {
		return nil, err
	}
	return examples, nil
}

// arrange returns the items of examples in the order that a prompt shows them.
func (s exampleSource) arrange(examples []neighbours.Neighbour, in datasets.Input) []datasets.Item {
	items := make([]datasets.Item, len(examples))
	for i, example := range examples {
		items[i] = example.Item
	}
	order := s.spec.Text("example_order")
	switch {
	case order == shuffled:
		shuffle(items, s.spec.Int("example_seed"), in.Text)
	case order == similarLast && s.spec.Text("prompting") != chosen:
		slices.Reverse(items)
	}
	return items
}

// record adds to the item's trace the first examples, which its prompt shows, and counts the others.
func (s exampleSource) record(ctx context.Context, in datasets.Input, examples []neighbours.Neighbour, shown int) {
	switch {
	case s.choose == nil:
	case s.question.OfLabel:
		neighbours.RecordLabels(ctx, in, examples[:shown])
	default:
		neighbours.Record(ctx, in, examples[:shown])
	}
	if shown < len(examples) {
		trace.Count(ctx, "dropped-examples", len(examples)-shown)
		trace.Warn(ctx, "the least similar or last listed examples were dropped to fit the context window or budget")
	}
}

// newChooser returns nil for zero-shot prompting.
func newChooser(env runners.Env, spec *settings.Spec, question Question) (chooser, error) {
	mode := spec.Text("prompting")
	if mode == zeroShot {
		return nil, nil
	}
	retriever := spec.Spec("retriever")
	if mode == adaptive && !env.RetrieverDefinition(retriever).Cosine {
		cosine := env.RetrieversThat(func(d retrievers.Definition) bool { return d.Cosine })
		return nil, fmt.Errorf("%s needs a cosine distance, which retriever method %q does not give: use %s",
			adaptive, retriever.Type, strings.Join(cosine, " or "))
	}
	pool, err := examplePool(env, spec)
	if err != nil {
		return nil, err
	}
	switch {
	case mode == chosen && spec.Has("examples"):
		return listed(pool, spec)
	case mode == chosen:
		return drawn(pool, env.Labels, spec, question)
	}
	finder, err := neighbours.NewFinderIn(pool, env, spec)
	return similar(finder, spec), err
}

// examplePool returns the training items that examples are taken from.
func examplePool(env runners.Env, spec *settings.Spec) (*runners.Training, error) {
	if !spec.Has("examples_from") {
		return env.Train()
	}
	pool, err := env.TrainOn(spec.Texts("examples_from"))
	if err != nil {
		return nil, err
	}
	for _, item := range pool.Items {
		if label := item.Gold.Label; label != "" && len(env.Labels) > 0 && !slices.Contains(env.Labels, label) {
			return nil, fmt.Errorf(`key "examples_from": example %s has the label %q, which is not one of %s: `+
				`rename it with that dataset's label_map`,
				item.Input.ID, label, strings.Join(env.Labels, ", "))
		}
	}
	return pool, nil
}

// similar chooses the k nearest training items, or those within epsilon.
func similar(finder *neighbours.Finder, spec *settings.Spec) chooser {
	most := max(spec.Int("k"), spec.Int("max_examples")) // only one applies
	return func(ctx context.Context, in datasets.Input) ([]neighbours.Neighbour, error) {
		found, err := finder.Nearest(ctx, in, most)
		if spec.Has("epsilon") {
			// Rounding can lift a cosine just above 1, and no distance is below 0.
			found = slices.DeleteFunc(found, func(n neighbours.Neighbour) bool { return max(0, 1-n.Score) >= spec.Float("epsilon") })
		}
		return found, err
	}
}
