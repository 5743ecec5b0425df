package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// countTable gives what the methods counted, such as rounds of reflection and changed claims.
// It is nil if they counted only examples and entities, which other tables have.
func countTable(v *view.View) *table.Table {
	var names []string
	needed := false
	for _, cell := range v.Cells {
		for name, total := range cell.Counts {
			if !strings.HasPrefix(name, trace.EntityCountPrefix) {
				names = lists.AppendNew(names, name)
				needed = needed || total > 0 && name != trace.ExampleCount
			}
		}
	}
	if !needed {
		return nil
	}
	slices.Sort(names)
	groups := slices.Clone(v.Groups)
	for i, g := range groups {
		groups[i].Cells = mergeOutputs(g.Cells)
	}
	columns := append(table.Columns(table.Number, "Items"), table.Columns(table.Score, names...)...)
	t := cellTable(v, groups, "counts", columns, func(cell *results.Cell) []table.Row {
		row, counted := table.Texts(strconv.Itoa(cell.Items)), false
		for _, name := range names {
			entry := table.Entry{Text: absent}
			if total, ok := cell.Counts[name]; ok {
				mean := float64(total) / float64(max(1, cell.Items))
				entry, counted = table.Entry{Text: strconv.Itoa(total), Detail: fmt.Sprintf("(%.2f)", mean)}, true
			}
			row = append(row, entry)
		}
		if !counted {
			return nil
		}
		return []table.Row{row}
	})
	t.Notes = append([]string{"Totals over the items, with the mean for an item in parentheses."}, t.Notes...)
	return t
}

// mergeOutputs lets one cell stand for all the outputs of a system, if they have the same counts.
func mergeOutputs(cells view.Cells) (merged view.Cells) {
	withoutOutput := func(cell results.Cell) *results.Cell {
		cell.Output = ""
		return &cell
	}
	outputs := map[string]view.Cells{}
	for _, cell := range cells {
		label := withoutOutput(*cell).Label()
		outputs[label] = append(outputs[label], cell)
	}
	for _, cell := range cells {
		bare := withoutOutput(*cell)
		own := outputs[bare.Label()]
		switch {
		case own.Any(func(c *results.Cell) bool { return !maps.Equal(c.Counts, cell.Counts) }):
			merged = append(merged, cell)
		case cell == own[0]:
			merged = append(merged, bare)
		}
	}
	return merged
}
