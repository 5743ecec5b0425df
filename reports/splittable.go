package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/reports/internal/table"
	"github.com/claimgrid/claimgrid/results"
)

// splitTable sets the splits side by side, with a block of rows for each dataset
// and metric. It is nil unless some dataset was scored on several splits.
func (v *view) splitTable() *table.Table {
	var datasets, splits []string
	var scored []group
	for _, g := range v.groups {
		if slices.ContainsFunc(g.cells, func(c *results.Cell) bool { return c.N > 0 }) {
			scored, datasets, splits = append(scored, g), appendNew(datasets, g.dataset), appendNew(splits, g.split)
		}
	}
	if len(scored) == len(datasets) {
		return nil
	}
	t := &table.Table{Title: v.title(), Notes: v.splitNotes(scored)}
	stubs := []string{"Dataset", "Metric", "System"}
	skipped := 0
	if len(datasets) == 1 {
		t.Title, skipped = joinSome(": ", t.Title, datasets[0]), 1
	}
	for _, heading := range stubs[skipped:] {
		t.Columns = append(t.Columns, table.Column{Heading: heading, Kind: table.Stub})
	}
	for _, split := range splits {
		t.Columns = append(t.Columns, table.Column{Heading: split, Kind: table.Score})
	}
	for _, dataset := range datasets {
		columns := make([]group, len(splits))
		for _, g := range scored {
			if g.dataset == dataset {
				columns[slices.Index(splits, g.split)] = g
			}
		}
		for _, metric := range v.metrics {
			rows := v.acrossSplits(columns, metric)
			for i, row := range rows {
				rows[i] = append(table.Row{{Text: dataset}, {Text: metric}}[skipped:], row...)
			}
			if len(rows) > 0 {
				t.Groups = append(t.Groups, rows)
			}
		}
	}
	return t
}

// acrossSplits returns a row for each system and set of seeds: its name, and its score in each group.
func (v *view) acrossSplits(groups []group, metric string) table.Group {
	var rows table.Group
	places := map[[2]string]int{}
	put := func(id [2]string, name string, column int, entry table.Entry, cut bool) {
		if _, ok := places[id]; !ok {
			places[id] = len(rows)
			rows = append(rows, append(table.Row{{Text: name}}, slices.Repeat(table.Row{{Text: absent}}, len(groups))...))
		}
		if cut {
			entry.Detail += incompleteMark
		}
		rows[places[id]][1+column] = entry
	}
	for column, g := range groups {
		best, sets := g.best(metric), g.seedSets()
		for _, cell := range g.cells {
			if !scores(cell, metric) {
				continue
			}
			entry := scoreEntry(cell, metric, slices.Contains(best, cell))
			if cell.Failed > 0 {
				entry.Detail += fmt.Sprintf(" %d failed", cell.Failed)
			}
			put([2]string{cell.Label()}, v.label(*cell), column, entry, incomplete(cell))
			if set := sets[cell]; set != nil {
				name := v.seedsLabel(set)
				put([2]string{withoutSeeds(cell).Label(), fmt.Sprint(len(set))}, name, column, set.entry(metric), slices.ContainsFunc(set, incomplete))
			}
		}
	}
	return rows
}

func (v *view) splitNotes(scored []group) []string {
	sizes := make([]string, len(scored))
	for i, g := range scored {
		most := slices.MaxFunc(g.cells, func(a, b *results.Cell) int { return cmp.Compare(a.N, b.N) })
		sizes[i] = fmt.Sprintf("%d in %s", most.N, g.name())
	}
	notes := []string{intervalNote, "Items scored: " + joinSome("; ", sizes...) + "."}
	if v.hasSeeds() {
		notes = append(notes, seedsNote)
	}
	if v.has(func(c *results.Cell) bool { return c.Failed > 0 }) {
		notes = append(notes, "Failed items score zero.")
	}
	if v.has(incomplete) {
		notes = append(notes, incompleteNote)
	}
	return append(notes, v.limitNote()...)
}
