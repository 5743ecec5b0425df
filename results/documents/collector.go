package documents

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/results"
)

// The bounds on what is kept.
const (
	mostItems    = 2000 // of a split
	mostBytes    = 8e6  // of a split's texts
	mostRelevant = 20   // of an item, beside the hits that its records hold
	mostRunes    = 1000 // of a text
)

// A Collector notes which documents the cells of a new run point to, and fetches their texts when the run ends.
// So a corpus is read once for all the cells of a split. The zero value is ready, and safe for concurrent use.
type Collector struct {
	mu     sync.Mutex
	splits map[Split]*wantedSplit
	stored map[string]*storedRun // by name
}

type wantedSplit struct {
	items  []wantedItem // the first, in the order of the cells' records
	ranked bool         // some item has a ranking
	texts  map[key]Document
}

// A wantedItem is an item with the ids of its relevant documents, and of those that any cell ranked first.
type wantedItem struct {
	id        string
	documents []string       // in order, each once
	source    results.Source // nil unless this command ran the item
}

func (w *wantedItem) want(id string) {
	if at, found := slices.BinarySearch(w.documents, id); !found {
		w.documents = slices.Insert(w.documents, at, id)
	}
}

// addTo adds the item's documents to a set, and returns that.
func (w *wantedItem) addTo(ids map[string]bool) map[string]bool {
	for _, id := range w.documents {
		ids[id] = true
	}
	return ids
}

type key struct{ item, id string }

// Add notes the item at a position in a cell, with as much of its ranking as its record holds. A cell's items must come in order.
func (c *Collector) Add(cell *results.Cell, position int, item results.Item) {
	if position >= mostItems {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	split := c.split(SplitOf(cell))
	if position == len(split.items) {
		wanted := wantedItem{id: item.ID, source: item.Source}
		relevant := Relevant(item.Gold)
		for _, id := range relevant[:min(len(relevant), mostRelevant)] {
			wanted.want(id)
		}
		split.items = append(split.items, wanted)
	}
	for _, hit := range item.Prediction.Ranking {
		split.items[position].want(hit.ID)
		split.ranked = true
	}
}

func (c *Collector) split(name Split) *wantedSplit {
	if c.splits == nil {
		c.splits, c.stored = map[Split]*wantedSplit{}, map[string]*storedRun{}
	}
	if c.splits[name] == nil {
		c.splits[name] = &wantedSplit{texts: map[key]Document{}}
	}
	return c.splits[name]
}

// AddStored notes a cell that the new run takes from a stored one, which is named as for
// results.Open, and the texts that it has there. It must come after every call of Add.
func (c *Collector) AddStored(name string, cell *results.Cell) error {
	split := c.split(SplitOf(cell))
	if c.stored[name] == nil {
		c.stored[name] = readRun(name)
	}
	from := c.stored[name]
	for _, d := range from.takeFor(cell) {
		split.texts[key{d.Item, d.ID}] = d
	}
	err := from.err
	if len(split.texts) == 0 && !split.ranked {
		return err
	}
	type record struct {
		ID         string             `json:"id"`
		Prediction answers.Prediction `json:"prediction"`
		Gold       answers.Gold       `json:"gold"`
	}
	position := 0
	for item, itemErr := range results.Items[record](name, cell.ID) {
		if itemErr != nil || position == mostItems {
			return cmp.Or(err, itemErr)
		}
		c.Add(cell, position, results.Item{ID: item.ID, Prediction: item.Prediction, Gold: item.Gold})
		position++
	}
	return err
}

// A storedRun is what a collector needs of a run that gives cells.
type storedRun struct {
	documents map[Split][]Document
	inputs    map[string]string // of each cell, by its id
	err       error
}

func readRun(name string) *storedRun {
	all, err := Read(name)
	run := &storedRun{map[Split][]Document{}, map[string]string{}, err}
	for _, d := range all {
		run.documents[d.Split] = append(run.documents[d.Split], d)
	}
	if summary, err := results.ReadSummary(name); err == nil { // an interrupted first run has none
		for _, cell := range summary.Cells {
			run.inputs[cell.ID] = cell.Inputs
		}
	}
	return run
}

// takeFor returns the documents of a cell's split, once. A cell that an interrupted run left gets none, since it may be of another corpus.
func (r *storedRun) takeFor(cell *results.Cell) []Document {
	if r.inputs[cell.ID] != cell.Inputs {
		return nil
	}
	defer delete(r.documents, SplitOf(cell))
	return r.documents[SplitOf(cell)]
}

// Relevant returns the ids of an item's relevant documents, the highest grades first.
func Relevant(gold answers.Gold) []string {
	var ids []string
	for id, grade := range gold.Relevance {
		if grade > 0 {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(cmp.Compare(gold.Relevance[b], gold.Relevance[a]), cmp.Compare(a, b))
	})
	return ids
}

// Collect returns the documents of the splits in which some cell ranked any. With an error, it returns those that it could read.
func (c *Collector) Collect() (all []Document, err error) {
	byName := func(a, b Split) int { return cmp.Or(cmp.Compare(a.Dataset, b.Dataset), cmp.Compare(a.Name, b.Name)) }
	for _, name := range slices.SortedFunc(maps.Keys(c.splits), byName) {
		if split := c.splits[name]; split.ranked {
			err = errors.Join(err, split.fetch(name))
			all = append(all, split.choose()...)
			split.texts = nil
		}
	}
	return all, err
}

// fetch takes the wanted texts from the items' sources.
func (s *wantedSplit) fetch(name Split) (err error) {
	keepFor := func(item string) func(id, text string) {
		return func(id, text string) { s.texts[key{item, id}] = newDocument(name, item, id, text) }
	}
	var shared results.Source
	fromShared := map[string]bool{}
	for _, item := range s.items {
		switch {
		case item.source == nil:
		case item.source.Shared():
			shared = item.source
			item.addTo(fromShared)
		default:
			err = cmp.Or(err, item.source.Take(item.addTo(map[string]bool{}), keepFor(item.id)))
		}
	}
	if shared != nil {
		err = cmp.Or(err, shared.Take(fromShared, keepFor("")))
	}
	return err
}

// choose returns the wanted documents, item after item until the bytes are spent.
// So the choice for some shards' cells together lies within the choices for each.
func (s *wantedSplit) choose() (chosen []Document) {
	bytes := 0
	for _, item := range s.items {
		for _, id := range item.documents {
			for _, k := range []key{{item.id, id}, {"", id}} {
				if d, found := s.texts[k]; found && bytes < mostBytes {
					chosen, bytes = append(chosen, d), bytes+len(d.Text)
					delete(s.texts, k) // another item may want it too
				}
			}
		}
	}
	return chosen
}
