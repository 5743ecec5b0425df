package reports

import (
	"slices"

	"github.com/claimgrid/claimgrid/reports/internal/table"
	"github.com/claimgrid/claimgrid/results"
)

// A column projects a cell onto one entry of a table.
type column struct {
	table.Column
	entry func(*results.Cell) table.Entry

	// summary, if set, gives the column's entry in the row that sums up a set of seeds.
	summary func(seedSet) table.Entry
}

// plain returns a column of bare text.
func plain(heading string, kind table.Kind, text func(*results.Cell) string) column {
	return column{
		Column: table.Column{Heading: heading, Kind: kind},
		entry:  func(cell *results.Cell) table.Entry { return table.Entry{Text: text(cell)} },
	}
}

// project makes a table with a row for each cell. If any column has a summary,
// a row follows each set of seeds.
func (v *view) project(columns []column) *table.Table {
	t := new(table.Table)
	for _, c := range columns {
		t.Columns = append(t.Columns, c.Column)
	}
	sumsUp := slices.ContainsFunc(columns, func(c column) bool { return c.summary != nil })
	for _, g := range v.groups {
		var rows table.Group
		sets := g.seedSets()
		for _, cell := range g.cells {
			row := make(table.Row, len(columns))
			for i, c := range columns {
				row[i] = c.entry(cell)
			}
			if rows = append(rows, row); sumsUp && sets[cell] != nil {
				rows = append(rows, summaryRow(columns, sets[cell]))
			}
		}
		t.Groups = append(t.Groups, rows)
	}
	return t
}

// summaryRow repeats the stubs that have no summary, and leaves other such columns empty.
func summaryRow(columns []column, set seedSet) table.Row {
	row := make(table.Row, len(columns))
	for i, c := range columns {
		if c.summary != nil {
			row[i] = c.summary(set)
		} else if c.Kind == table.Stub {
			row[i] = c.entry(set[0])
		}
	}
	return row
}

// best returns the cells that lead their groups on a metric.
func (v *view) best(metric string) map[*results.Cell]bool {
	best := map[*results.Cell]bool{}
	for _, g := range v.groups {
		for _, cell := range g.best(metric) {
			best[cell] = true
		}
	}
	return best
}
