package audit

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/datasets"
)

// Stats is the row of one split in a paper's table of data. What the split does
// not have is left at zero.
type Stats struct {
	Items   int     `json:"items"`
	HasGold bool    `json:"has_gold"`
	Classes []Class `json:"classes,omitempty"` // in the order of the label set

	Inputs    Lengths `json:"inputs"`
	Gold      Lengths `json:"gold,omitzero"`      // of gold texts
	Evidence  Lengths `json:"evidence,omitzero"`  // of each document that came with an item
	Documents Lengths `json:"documents,omitzero"` // of the corpus, or of every pool

	Pools    Spread `json:"pools,omitzero"`     // the documents that an item is searched in
	Judged   int    `json:"judged,omitempty"`   // items with relevance judgments
	Relevant int    `json:"relevant,omitempty"` // pairs of an item and a relevant document
}

// A Class is a label and how many items have it.
type Class struct {
	Label string `json:"label"`
	Count int    `json:"count"`
}

// Lengths describes N texts. A word is what stands between white space, and a
// character is a Unicode code point.
type Lengths struct {
	N          int    `json:"n"`
	Words      Spread `json:"words"`
	Characters Spread `json:"characters"`
}

// A Spread summarizes some whole numbers.
type Spread struct {
	Min    int     `json:"min"`
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
	Max    int     `json:"max"`
}

// Describe counts and measures a split.
func Describe(ctx context.Context, split *datasets.Split) (Stats, error) {
	stats := Stats{Items: len(split.Items), HasGold: split.HasGold}
	inputs, gold, evidence, documents := newLengthCounter(), newLengthCounter(), newLengthCounter(), newLengthCounter()
	labels := map[string]int{}
	for _, item := range split.Items {
		inputs.measure(item.Input.Text)
		for _, text := range references(item) {
			gold.measure(text)
		}
		for _, document := range item.Input.Evidence {
			evidence.measure(document.Text)
		}
		if judged(item) {
			stats.Judged++
			stats.Relevant += len(relevantIDs(item))
		}
		labels[item.Gold.Label]++
	}
	if labels[""] < len(split.Items) {
		for _, label := range split.Labels {
			stats.Classes = append(stats.Classes, Class{label, labels[label]})
		}
	}
	sizes := histogram{}
	for _, pool := range pools(split.Items) {
		size := 0
		if err := scan(ctx, pool, func(d datasets.Document) { documents.measure(d.Text); size++ }); err != nil {
			return Stats{}, err
		}
		sizes[size]++
	}
	stats.Inputs, stats.Gold, stats.Evidence = inputs.lengths(), gold.lengths(), evidence.lengths()
	stats.Documents = documents.lengths()
	stats.Pools, _ = sizes.spread()
	return stats, nil
}

// A lengthCounter measures texts one at a time, and keeps none of them.
type lengthCounter struct{ words, characters histogram }

func newLengthCounter() lengthCounter { return lengthCounter{histogram{}, histogram{}} }

func (r lengthCounter) measure(text string) {
	words := 0
	for range strings.FieldsSeq(text) {
		words++
	}
	r.words[words]++
	r.characters[utf8.RuneCountInString(text)]++
}

func (r lengthCounter) lengths() Lengths {
	var l Lengths
	l.Words, l.N = r.words.spread()
	l.Characters, _ = r.characters.spread()
	return l
}

// A histogram says how often each number was seen.
type histogram map[int]int

func (h histogram) spread() (s Spread, n int) {
	values, total := slices.Sorted(maps.Keys(h)), 0
	for _, value := range values {
		n, total = n+h[value], total+value*h[value]
	}
	if n == 0 {
		return s, 0
	}
	s.Min, s.Max, s.Mean = values[0], values[len(values)-1], float64(total)/float64(n)
	below := 0
	for _, value := range values {
		for _, middle := range []int{(n - 1) / 2, n / 2} {
			if below <= middle && middle < below+h[value] {
				s.Median += float64(value) / 2
			}
		}
		below += h[value]
	}
	return s, n
}
