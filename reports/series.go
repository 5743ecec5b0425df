package reports

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/results"
)

// A layout sorts cells into the panels and series of a plot.
type layout struct {
	chart.Figure
	cells [][][]*results.Cell // by panel and series
}

// layout makes a panel of each group and a series of each system, from the
// cells that keep accepts. Cells that differ only on the axis along share a series.
func (v *view) layout(along string, keep func(*results.Cell) bool) layout {
	return layoutOf(v.groups, along, keep)
}

func layoutOf(groups []group, along string, keep func(*results.Cell) bool) layout {
	var l layout
	var drawn []group
	var labels []string
	var samples []results.Cell
	for _, g := range groups {
		var panel [][]*results.Cell
		for _, cell := range g.cells {
			if !keep(cell) {
				continue
			}
			sample := *cell
			sample.Axes = slices.DeleteFunc(slices.Clone(cell.Axes), func(a results.Axis) bool { return a.Key == along })
			series := slices.Index(labels, sample.Label())
			if series < 0 {
				series, labels, samples = len(labels), append(labels, sample.Label()), append(samples, sample)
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
	var shared string
	if l.Panels, shared = shortNames(drawn); shared != "" {
		l.Notes = []string{"Data: " + shared + "."}
	}
	if l.Series = shortLabels(samples); !distinct(l.Series) {
		l.Series = labels
	}
	return l
}

func padded[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

// has reports whether any cell in the plot passes the test.
func (l layout) has(test func(*results.Cell) bool) bool {
	return slices.ContainsFunc(slices.Concat(slices.Concat(l.cells...)...), test)
}

// each returns a value for each panel and series, made from its cells. It is the
// zero value where there are none.
func each[T any](l layout, of func([]*results.Cell) T) [][]T {
	values := make([][]T, len(l.cells))
	for i, panel := range l.cells {
		values[i] = make([]T, len(panel))
		for series, cells := range panel {
			if len(cells) > 0 {
				values[i][series] = of(cells)
			}
		}
	}
	return values
}

// shortLabels names series as "FICL: bm25, k=3". A word says what it is without
// its key, and a system that all series but the trivial baselines share is left out
// where such a word names the series.
func shortLabels(cells []results.Cell) []string {
	own := slices.DeleteFunc(slices.Clone(cells), func(c results.Cell) bool { return c.Baseline })
	shared := len(own) > 1 && !slices.ContainsFunc(own, func(c results.Cell) bool { return c.System != own[0].System })
	labels := make([]string, len(cells))
	for i, cell := range cells {
		if labels[i] = variant(cell); !shared || !slices.ContainsFunc(cell.Axes, isWord) {
			labels[i] = lists.JoinSome(": ", cell.System, labels[i])
		}
	}
	return labels
}

func isWord(axis results.Axis) bool {
	_, ok := axis.Value.(string)
	return ok
}

// variant words what tells a cell from the others of its system.
func variant(cell results.Cell) string {
	var parts []string
	for _, axis := range cell.Axes {
		if isWord(axis) {
			parts = append(parts, axis.Text())
		} else {
			parts = append(parts, symbol(axis.Key)+"="+axis.Text())
		}
	}
	return lists.JoinSome(", ", append(parts, cell.Output)...)
}

// symbol returns an axis's key as a paper would print it.
func symbol(key string) string {
	if key = lastKey(key); key == "epsilon" {
		return "ε"
	}
	return key
}
