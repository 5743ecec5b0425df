package runners

import (
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
)

// Training is a dataset's train split, shared by every method that asks for it.
type Training struct {
	Items []datasets.Item

	// Corpus holds the items' texts under their ids, to search for examples.
	Corpus *datasets.Corpus

	byID     map[string]int
	prefixes []string // of the ids, one for each pooled split

	measured                 sync.Once
	textTokens, answerTokens int
}

// NewTraining indexes the items of a train split, which messages call name.
func NewTraining(name string, items []datasets.Item) *Training {
	t := &Training{Items: items, byID: make(map[string]int, len(items)), prefixes: []string{""}}
	documents := make([]datasets.Document, len(items))
	for i, item := range items {
		t.byID[item.Input.ID] = i
		documents[i] = datasets.Document{ID: item.Input.ID, Text: item.Input.Text}
	}
	t.Corpus = datasets.NewCorpus(name, documents)
	return t
}

// Item returns the training item with the given id.
func (t *Training) Item(id string) (datasets.Item, bool) {
	i, ok := t.byID[id]
	if !ok {
		return datasets.Item{}, false
	}
	return t.Items[i], true
}

// MeanTokens estimates the mean sizes of the items' texts and of their answers.
func (t *Training) MeanTokens() (text, answer int) {
	t.measured.Do(func() {
		for _, item := range t.Items {
			t.textTokens += models.EstimateTokens(item.Input.Text)
			t.answerTokens += models.EstimateTokens(item.Gold.Text + item.Gold.Label)
		}
	})
	n := max(1, len(t.Items))
	return t.textTokens / n, t.answerTokens / n
}

// Pool joins the training items of several datasets, the ith of which has the
// ith name. An item's id becomes NAME:ID.
func Pool(names []string, parts [][]datasets.Item) *Training {
	var items []datasets.Item
	prefixes := make([]string, len(names))
	for i, part := range parts {
		prefixes[i] = names[i] + ":"
		for _, item := range part {
			item.Input.ID = prefixes[i] + item.Input.ID
			items = append(items, item)
		}
	}
	t := NewTraining("the train splits of "+strings.Join(names, ", "), items)
	t.prefixes = prefixes
	return t
}

// IDsOf returns the ids under which the training items hold the input itself,
// which may never be its own example. Files without ids number their rows
// alike, so an item is known by its id and its text together.
func (t *Training) IDsOf(in datasets.Input) []string {
	var ids []string
	for _, prefix := range t.prefixes {
		if item, ok := t.Item(prefix + in.ID); ok && item.Input.Text == in.Text {
			ids = append(ids, item.Input.ID)
		}
	}
	return ids
}
