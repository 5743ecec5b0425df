package reports

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/results"
)

// mostLevels is how many level lines a plot can have without losing its curves.
const mostLevels = 3

// curvePlot shows scores against the values of a numeric axis, and the mean
// number of examples below them. It is nil unless some system tried two values.
func (v *view) curvePlot(metric, key string) *drawing.Drawing {
	onAxis := func(c *results.Cell) bool {
		_, ok := number(c, key)
		return ok && scores(c, metric)
	}
	l := layoutOf(v.withMeans, key, onAxis)
	if !slices.ContainsFunc(slices.Concat(l.cells...), func(cells []*results.Cell) bool { return varies(cells, key) }) {
		return nil
	}
	// A system without a grid is a level line. Trivial baselines are the first to go for want of room.
	for _, trivial := range []bool{true, false} {
		withLevels := layoutOf(v.withMeans, key, func(c *results.Cell) bool {
			return onAxis(c) || len(c.Axes) == 0 && scores(c, metric) && !incomplete(c) && (trivial || !c.Baseline)
		})
		if len(withLevels.Series) <= min(len(l.Series)+mostLevels, chart.MaxSeries) && len(withLevels.Panels) == len(l.Panels) {
			l = withLevels
			break
		}
	}
	l.Title, l.X, l.Y = v.subtitle(metric+" against "+key), symbol(key), v.scaled(metric)
	l.Notes = append(l.Notes, "Bars: 95% intervals.")

	counted := ""
	switch given := func(c *results.Cell) bool { return onAxis(c) && c.Counts["examples"] > 0 }; {
	case l.has(func(c *results.Cell) bool { return given(c) && !givenAsMany(c, key) }):
		counted, l.Notes = "Examples", append(l.Notes, "Examples: the mean number for an item.")
	case l.has(given):
		l.Notes = append(l.Notes, "The mean number of examples is "+l.X+".")
	}
	if l.has(incomplete) {
		l.Notes = append(l.Notes, hollowNote)
	}
	l.Notes = slices.Concat(l.Notes, v.doubts(), v.commonNotes())
	return chart.Curves(l.Figure, each(l, func(cells []*results.Cell) chart.Curve { return v.curve(cells, metric, key) }), counted)
}

func (v *view) curve(cells []*results.Cell, metric, key string) chart.Curve {
	var c chart.Curve
	for _, cell := range cells {
		step := chart.Step{Score: v.plotted(cell, metric)}
		var ok bool
		if step.X, ok = number(cell, key); !ok {
			c.Level = &step.Score
			continue
		}
		if mean, ok := meanExamples(cell); ok {
			step.Count = &mean
		}
		c.Steps = append(c.Steps, step)
	}
	slices.SortFunc(c.Steps, func(a, b chart.Step) int { return cmp.Compare(a.X, b.X) })
	return c
}

// number returns the cell's value on a numeric axis.
func number(cell *results.Cell, key string) (float64, bool) {
	for _, axis := range cell.Axes {
		if axis.Key == key {
			x, err := strconv.ParseFloat(axis.Text(), 64)
			return x, err == nil && math.Abs(x) <= math.MaxFloat64
		}
	}
	return 0, false
}

func varies(cells []*results.Cell, key string) bool {
	var values []float64
	for _, cell := range cells {
		x, _ := number(cell, key)
		values = lists.AppendNew(values, x)
	}
	return len(values) > 1
}

// givenAsMany reports whether the cell's value on an axis is also its mean
// number of examples, as with a fixed k, which needs no plot.
func givenAsMany(cell *results.Cell, key string) bool {
	x, _ := number(cell, key)
	mean, _ := meanExamples(cell)
	return mean == x
}
