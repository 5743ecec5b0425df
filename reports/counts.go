package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

// countTable gives what the methods counted, such as rounds of reflection and
// changed claims. It is nil if they counted nothing that other tables lack.
func (v *view) countTable() *table.Table {
	var names []string
	telling := false
	for _, cell := range v.cells {
		for name, total := range cell.Counts {
			if !strings.HasPrefix(name, entityPrefix) {
				names, telling = lists.AppendNew(names, name), telling || total > 0 && name != "examples"
			}
		}
	}
	if !telling {
		return nil
	}
	slices.Sort(names)
	t := v.byPass().byCell("counts", append(columnsOf(table.Number, "Items"), columnsOf(table.Score, names...)...), func(cell *results.Cell) []table.Row {
		row, counted := table.Row{{Text: strconv.Itoa(cell.Items)}}, false
		for _, name := range names {
			entry := table.Entry{Text: absent}
			if total, ok := cell.Counts[name]; ok {
				entry, counted = table.Entry{Text: strconv.Itoa(total), Detail: fmt.Sprintf("(%.2f)", float64(total)/float64(max(1, cell.Items)))}, true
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

// byPass returns a view in which one cell stands for the outputs of a pass, if they share its counts.
func (v *view) byPass() *view {
	merged := *v
	merged.groups = slices.Clone(v.groups)
	for i, g := range v.groups {
		var cells []*results.Cell
		outputs := map[string][]*results.Cell{}
		pass := func(cell results.Cell) *results.Cell {
			cell.Output = ""
			return &cell
		}
		for _, cell := range g.cells {
			outputs[pass(*cell).Label()] = append(outputs[pass(*cell).Label()], cell)
		}
		for _, cell := range g.cells {
			own := outputs[pass(*cell).Label()]
			if slices.ContainsFunc(own, func(c *results.Cell) bool { return !maps.Equal(c.Counts, cell.Counts) }) {
				cells = append(cells, cell)
			} else if cell == own[0] {
				cells = append(cells, pass(*cell))
			}
		}
		merged.groups[i].cells = cells
	}
	return &merged
}
