package training

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/settings"
)

// Rows are the items that a model may learn from.
type Rows struct {
	Datasets []string // their names
	Labels   []string // the label sets of their train splits
	Train    []datasets.Item
	Dev      []datasets.Item // choose the checkpoint
}

// A Source loads the rows that Sources says a fine-tuned model's spec asks for.
type Source func(spec *settings.Spec) (Rows, error)

// sample applies a spec's holdout and caps.
func (r Rows) sample(spec *settings.Spec) (Rows, error) {
	seed := spec.Int("train.sample_seed")
	if spec.Has("train.holdout") {
		total := len(r.Train)
		r.Dev, r.Train = draw(r.Train, max(1, int(math.Round(spec.Float("train.holdout")*float64(total)))), seed, true)
		if len(r.Train) == 0 {
			return r, fmt.Errorf(`key "train.holdout" leaves none of the %d rows to learn from`, total)
		}
	}
	if spec.Has("train.max_rows") {
		r.Train, _ = draw(r.Train, spec.Int("train.max_rows"), seed, false)
	}
	if spec.Has("train.max_dev_rows") {
		r.Dev, _ = draw(r.Dev, spec.Int("train.max_dev_rows"), seed, false)
	}
	return r, nil
}

// classes returns the labels of a classifier's head, sorted. No split that is
// only scored has a say in them, or else its gold would shape the model.
func (r Rows) classes() ([]string, error) {
	const advice = `list the labels with the dataset's key "labels"`
	labels := slices.Clone(r.Labels)
	for _, item := range r.Train {
		labels = append(labels, item.Gold.Label)
	}
	labels = slices.Compact(slices.Sorted(slices.Values(labels)))
	for i, label := range labels {
		if j := slices.IndexFunc(labels, func(other string) bool { return strings.EqualFold(other, label) }); j < i {
			return nil, fmt.Errorf("its train splits spell one label as %q and as %q: %s", labels[j], label, advice)
		}
	}
	for _, item := range r.Dev {
		if !slices.Contains(labels, item.Gold.Label) {
			return nil, fmt.Errorf("a dev row has the label %q, and the train split only %q: %s", item.Gold.Label, labels, advice)
		}
	}
	if len(labels) < 2 {
		return nil, fmt.Errorf("a classifier needs two or more distinct labels, and the train split has %q", labels)
	}
	return labels, nil
}

// draw parts items into n and the rest, each in its old order. Items are drawn
// by a hash of the seed and their text, so a larger draw holds a smaller one.
// With withCopies, every copy of a drawn text is drawn as well.
func draw(items []datasets.Item, n, seed int, withCopies bool) (drawn, rest []datasets.Item) {
	hashes, order := make([][sha256.Size]byte, len(items)), make([]int, len(items))
	for i, item := range items {
		hashes[i], order[i] = sha256.Sum256(fmt.Appendf(nil, "%d\n%s", seed, item.Input.Text)), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return bytes.Compare(hashes[a][:], hashes[b][:]) })
	for withCopies && n < len(items) && hashes[order[n]] == hashes[order[n-1]] {
		n++
	}
	chosen := make([]bool, len(items))
	for _, i := range order[:min(n, len(items))] {
		chosen[i] = true
	}
	for i, item := range items {
		if chosen[i] {
			drawn = append(drawn, item)
		} else {
			rest = append(rest, item)
		}
	}
	return drawn, rest
}
