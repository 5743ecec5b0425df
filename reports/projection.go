package reports

import (
	"github.com/claimgrid/claimgrid/reports/internal/table"
	"github.com/claimgrid/claimgrid/results"
)

// A column projects a cell onto one entry of a table.
type column struct {
	table.Column
	entry func(*results.Cell) table.Entry
}

// plain returns a column of bare text.
func plain(heading string, kind table.Kind, text func(*results.Cell) string) column {
	return column{
		Column: table.Column{Heading: heading, Kind: kind},
		entry:  func(cell *results.Cell) table.Entry { return table.Entry{Text: text(cell)} },
	}
}

// project makes a table with a row for each cell.
func (v *view) project(columns []column) *table.Table {
	t := new(table.Table)
	for _, c := range columns {
		t.Columns = append(t.Columns, c.Column)
	}
	for _, g := range v.groups {
		rows := make(table.Group, len(g.cells))
		for i, cell := range g.cells {
			for _, c := range columns {
				rows[i] = append(rows[i], c.entry(cell))
			}
		}
		t.Groups = append(t.Groups, rows)
	}
	return t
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
