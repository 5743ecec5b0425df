package training

import (
	"fmt"

	"github.com/claimgrid/claimgrid/datasets"
)

// Caveats returns warnings for a score on these items, such as that the model was trained on some of them.
func (d *Derived) Caveats(items []datasets.Item) []string {
	var caveats []string
	chosen := "checkpoint"
	if m, ok := d.root.(*soupStep); ok {
		chosen = "checkpoints"
		if m.weights != uniform {
			chosen += " and soup weights"
		}
		if m.headsDiffer() {
			caveats = append(caveats, fmt.Sprintf("the members of soup %q start from different heads, which average badly: "+
				"give them one train.head_seed", d.name))
		}
	}
	var trained, choosing []datasets.Item
	for _, t := range d.tunings {
		trained, choosing = append(trained, t.rows.Train...), append(choosing, t.rows.Dev...)
	}
	note := func(rows []datasets.Item, trait func(datasets.Item) string, what string) bool {
		n := sharing(items, rows, trait)
		if n > 0 {
			caveats = append(caveats, fmt.Sprintf("%d of these %d items "+what, n, len(items), d.name))
		}
		return n > 0
	}
	// Files without ids number their rows alike, so an item is known by its id and its text together.
	itself := func(item datasets.Item) string { return item.Input.ID + "\x00" + item.Input.Text }
	note(choosing, itself, "chose the "+chosen+" of model %q, so their scores are optimistic")
	if note(trained, itself, "are rows that model %q was trained on, so their scores are optimistic") {
		return caveats
	}
	note(trained, func(item datasets.Item) string { return item.Input.Text }, "have the text of a row that model %q was trained on")
	note(trained, func(item datasets.Item) string { return item.Gold.Text }, "have a gold that model %q was taught as an answer")
	return caveats
}

// sharing counts the items whose trait is not empty and is that of some row.
func sharing(items, rows []datasets.Item, trait func(datasets.Item) string) int {
	known := make(map[string]bool, len(rows))
	for _, row := range rows {
		known[trait(row)] = true
	}
	delete(known, "")
	n := 0
	for _, item := range items {
		if known[trait(item)] {
			n++
		}
	}
	return n
}
