package prompting

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// listed chooses the training items that the key "examples" names.
func listed(pool *runners.Training, spec *settings.Spec) (chooser, error) {
	ids := spec.Texts("examples")
	if len(ids) == 0 {
		return nil, errors.New(`key "examples": name one id or more, or leave the key out`)
	}
	groups := make([][]datasets.Item, len(ids))
	for i, id := range ids {
		item, ok := pool.Item(id)
		if !ok {
			return nil, fmt.Errorf(`key "examples": %s has no item with the id %q%s`, pool.Corpus.Name, id, idHint(pool))
		}
		if slices.Contains(ids[:i], id) {
			return nil, fmt.Errorf(`key "examples": the id %q is listed twice`, id)
		}
		groups[i] = []datasets.Item{item}
	}
	return inTurn(groups, 1, neighbours.NewScreen(pool, spec), nil), nil
}

func idHint(pool *runners.Training) string {
	if len(pool.Items) == 0 {
		return ""
	}
	return fmt.Sprintf(": its first is %q", pool.Items[0].Input.ID)
}

// drawn chooses "per_class" training items of each label, by lot.
func drawn(pool *runners.Training, labels []string, spec *settings.Spec, question Question) (chooser, error) {
	if len(labels) == 0 {
		labels = []string{""}
	}
	groups, found := make([][]datasets.Item, len(labels)), 0
	var warnings []string
	for i, label := range labels {
		var items []datasets.Item
		for _, item := range pool.Items {
			if (label == "" || item.Gold.Label == label) && question.answerable(item) {
				items = append(items, item)
			}
		}
		found += len(items)
		if len(items) < spec.Int("per_class") {
			warnings = append(warnings, fmt.Sprintf("per_class is %d, but the training items offer %d%s",
				spec.Int("per_class"), len(items), ofLabel(label)))
		}
		shuffle(items, spec.Int("example_seed"), "")
		groups[i] = mostUsableFirst(items)
	}
	if found == 0 {
		return nil, fmt.Errorf("%s has no item with an answer to show as an example", pool.Corpus.Name)
	}
	return inTurn(groups, spec.Int("per_class"), neighbours.NewScreen(pool, spec), warnings), nil
}

// answerable reports whether an item may have an answer to show. If it is yet to be completed, it may.
func (q Question) answerable(item datasets.Item) bool {
	return q.Answer == nil || q.Complete != nil || q.Answer(item) != ""
}

func ofLabel(label string) string {
	if label == "" {
		return ""
	}
	return " labelled " + label
}

// shuffle orders items by a hash of their texts, so the order in their file has no part in it.
func shuffle(items []datasets.Item, seed int, salt string) {
	lots := make(map[string][]byte, len(items))
	for _, item := range items {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q", seed, salt, item.Input.Text, item.Gold.Text, item.Gold.Label))
		lots[item.Input.ID] = sum[:]
	}
	slices.SortStableFunc(items, func(a, b datasets.Item) int { return bytes.Compare(lots[a.Input.ID], lots[b.Input.ID]) })
}

// mostUsableFirst puts the items that came with evidence before those without. Within
// each part the longest quarter goes last, since one such item can fill a window.
func mostUsableFirst(items []datasets.Item) []datasets.Item {
	var with, without []datasets.Item
	for _, item := range items {
		if len(item.Input.Evidence) > 0 {
			with = append(with, item)
		} else {
			without = append(without, item)
		}
	}
	return append(longestLast(with), longestLast(without)...)
}

func longestLast(items []datasets.Item) []datasets.Item {
	sizes := make([]int, len(items))
	for i, item := range items {
		sizes[i] = len(item.Input.Text)
		for _, document := range item.Input.Evidence {
			sizes[i] += len(document.Text)
		}
	}
	sorted := slices.Sorted(slices.Values(sizes))
	var short, long []datasets.Item
	for i, item := range items {
		if sizes[i] <= sorted[len(sorted)-1-len(sorted)/4] {
			short = append(short, item)
		} else {
			long = append(long, item)
		}
	}
	return append(short, long...)
}

// inTurn chooses the first n items of each group that pass the screen. The
// groups take turns, so that dropping from the end leaves them balanced.
func inTurn(groups [][]datasets.Item, n int, screen neighbours.Screen, warnings []string) chooser {
	return func(ctx context.Context, in datasets.Input) ([]neighbours.Neighbour, error) {
		for _, warning := range warnings {
			trace.Warn(ctx, warning)
		}
		forInput := screen.For(in)
		var turns [][]neighbours.Neighbour
		for _, group := range groups {
			for i, taken := 0, 0; i < len(group) && taken < n; i++ {
				if !forInput.Admits(group[i].Input) {
					continue
				}
				if taken == len(turns) {
					turns = append(turns, nil)
				}
				turns[taken] = append(turns[taken], neighbours.Neighbour{Item: group[i]})
				taken++
			}
		}
		forInput.Record(ctx)
		return slices.Concat(turns...), nil
	}
}
