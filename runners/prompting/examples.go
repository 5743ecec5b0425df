package prompting

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A chooser returns an input's examples, the one to drop last coming first.
// With a NotCached failure it returns stand-ins.
type chooser func(ctx context.Context, in datasets.Input) ([]neighbours.Neighbour, error)

// newChooser returns nil for zero-shot prompting.
func newChooser(env runners.Env, spec *settings.Spec, question Question) (chooser, error) {
	mode := spec.Text("prompting")
	if mode == zeroShot {
		return nil, nil
	}
	if retriever := spec.Spec("retriever"); mode == adaptive && !slices.Contains(env.Cosine, retriever.Type) {
		return nil, fmt.Errorf("%s needs a cosine distance, which retriever method %q does not give: use %s",
			adaptive, retriever.Type, strings.Join(env.Cosine, " or "))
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
			return nil, fmt.Errorf(`key "examples_from": example %s has the label %q, which is not one of %s: rename it with that dataset's label_map`,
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
		if models.StatusOf(err) == models.NotCached {
			trace.Guess(ctx)
			return finder.StandIns(in, most), err
		}
		if spec.Has("epsilon") {
			// Rounding can lift a cosine just above 1, and no distance is below 0.
			found = slices.DeleteFunc(found, func(n neighbours.Neighbour) bool { return max(0, 1-n.Score) >= spec.Float("epsilon") })
		}
		return found, err
	}
}

// arranged returns the items of examples in the order that a prompt shows them.
func arranged(examples []neighbours.Neighbour, in datasets.Input, spec *settings.Spec) []datasets.Item {
	items := make([]datasets.Item, len(examples))
	for i, example := range examples {
		items[i] = example.Item
	}
	switch order := spec.Text("example_order"); {
	case order == shuffled:
		shuffle(items, spec.Int("example_seed"), in.Text)
	case order == similarLast && spec.Text("prompting") != chosen:
		slices.Reverse(items)
	}
	return items
}
