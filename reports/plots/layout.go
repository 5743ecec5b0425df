package plots

import (
	"slices"

	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// A layout sorts cells into the panels and series of a plot.
type layout struct {
	panels, series []string       // their names
	cells          [][]view.Cells // by panel and series
	notes          []string
}

// layoutOf makes a panel of each group and a series of each system, from the
// cells that keep accepts. Cells that differ only on the axis along share a series.
func layoutOf(groups []view.Group, along string, keep func(*results.Cell) bool) *layout {
	l := new(layout)
	var drawn []view.Group
	var labels []string
	var samples []results.Cell // a cell of each series, without the axis along
	for _, g := range groups {
		var panel []view.Cells
		for _, cell := range g.Cells.Where(keep) {
			sample := *cell
			sample.Axes = slices.DeleteFunc(slices.Clone(cell.Axes), func(a results.Axis) bool { return a.Key == along })
			series := slices.Index(labels, sample.Label())
			if series < 0 {
				series = len(labels)
				labels, samples = append(labels, sample.Label()), append(samples, sample)
			}
			panel = padded(panel, series+1)
			panel[series] = append(panel[series], cell)
		}
		if panel != nil {
			drawn, l.cells = append(drawn, g), append(l.cells, panel)
		}
	}
	for i, panel := range l.cells {
		l.cells[i] = padded(panel, len(labels))
	}
	panels, shared := view.ShortNames(drawn)
	l.panels, l.series = panels, view.ShortLabels(samples)
	if shared != "" {
		l.note("Data: " + shared + ".")
	}
	if !view.Distinct(l.series) {
		l.series = labels
	}
	return l
}

func padded[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

// all returns every cell of the plot.
func (l *layout) all() view.Cells { return slices.Concat(slices.Concat(l.cells...)...) }

// ofSeries returns a series' cells in all the panels.
func (l *layout) ofSeries(series int) view.Cells {
	var cells view.Cells
	for _, panel := range l.cells {
		cells = append(cells, panel[series]...)
	}
	return cells
}

func (l *layout) note(notes ...string) { l.notes = append(l.notes, notes...) }

// noteIfAny adds a note if any cell of the plot passes the test.
func (l *layout) noteIfAny(test func(*results.Cell) bool, note string) {
	if l.all().Any(test) {
		l.note(note)
	}
}
