package plots

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/claimgrid/claimgrid/reports/plots/internal/figure"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// mostLevels is how many level lines a plot can have without hiding its curves.
const mostLevels = 3

// curvePlot shows scores against the values of a numeric axis, and the mean number of
// examples below them. It is nil unless some system tried two values. Each panel has
// its own scale of scores, since a curve's shape is what matters.
func curvePlot(v *view.View, metric, key string) *figure.Picture {
	l := curveLayout(v, metric, key)
	if l == nil || len(l.series) > len(styles) {
		return nil
	}
	c := curves{v: v, metric: metric, x: newGridAxis(l.all(), key)}
	c.styles = c.stylesOf(l)
	if c.x.byRank {
		l.notes = slices.Insert(l.notes, 0, "The values of "+view.Symbol(key)+" are evenly spaced, not to scale.")
	}
	l.note(intervalNote)
	var strip vg.Length
	withExamples := l.all().Where(c.x.has).Where(view.HasExamples)
	if !withExamples.All(c.x.isExampleCount) {
		strip = 36
		l.note("Examples: the mean number for an item.")
	} else if len(withExamples) > 0 {
		l.note("The mean number of examples is " + view.Symbol(key) + ".")
	}
	l.noteIfAny(view.IsIncomplete, hollowNote)

	f := newLineFigure(l.panels, view.Symbol(key), strip)
	if f == nil {
		return nil
	}
	c.small = len(l.panels) > fewPanels
	for i, panel := range l.cells {
		scores := c.scores(panel, f)
		if strip > 0 {
			c.x.Unlabelled().Apply(&scores.X)
			f.DrawStrip(i, c.examples(panel))
		}
		f.Draw(i, scores)
	}
	f.Legend(l.series, func(i int) []plot.Thumbnailer {
		s := c.styles[i]
		return []plot.Thumbnailer{&plotter.Line{LineStyle: s.line()}, &plotter.Scatter{GlyphStyle: s.marker(false)}}
	})
	return f.Finish(v.Title(metric+" against "+key), slices.Concat(l.notes, v.IntervalNotes(), v.Notes()))
}

// curveLayout has a series for each curve and, if there is room, for each system without
// a grid, which is a level line. It is nil if no curve has two points.
func curveLayout(v *view.View, metric, key string) *layout {
	onAxis := func(c *results.Cell) bool {
		_, ok := axisValue(c, key)
		return ok && view.HasScore(c, metric)
	}
	l := layoutOf(v.WithMeans, key, onAxis)
	if !slices.ContainsFunc(slices.Concat(l.cells...), func(cells view.Cells) bool { return len(axisValues(cells, key)) > 1 }) {
		return nil
	}
	// If the level lines are too many, the trivial baselines go first.
	for _, withBaselines := range []bool{true, false} {
		withLevels := layoutOf(v.WithMeans, key, func(c *results.Cell) bool {
			isLevel := len(c.Axes) == 0 && view.HasScore(c, metric) && !view.IsIncomplete(c)
			return onAxis(c) || isLevel && (withBaselines || !c.Baseline)
		})
		if len(withLevels.series) <= min(len(l.series)+mostLevels, len(styles)) && len(withLevels.panels) == len(l.panels) {
			return withLevels
		}
	}
	return l
}

// curves is what the panels of a curve plot share.
type curves struct {
	v      *view.View
	metric string
	x      gridAxis
	styles []style // of each series
	small  bool    // whether the panels are small, and their markers with them
}

// stylesOf gives the inks to the curves. Level lines are grey.
func (c curves) stylesOf(l *layout) []style {
	var chosen []style
	inked, levels := 0, 0
	for series := range l.series {
		if l.ofSeries(series).Any(c.x.has) {
			chosen = append(chosen, styles[inked])
			inked++
		} else {
			levels++
			chosen = append(chosen, style{ink: grey, dashes: styles[levels].dashes})
		}
	}
	return chosen
}

// scores returns the plot of a panel's curves with their intervals, and of its level lines.
func (c curves) scores(panel []view.Cells, f *figure.Figure) figure.Plot {
	p := newLinePlot(c.v.Numbers.Name(c.metric))
	count := 0
	for _, cells := range panel {
		if cells.Any(c.x.has) {
			count++
		}
	}
	// The curves stand up to 3 pt apart, so that one interval does not hide another.
	// They stay nearest to their own tick, and inside the panel, outside which gonum draws nothing.
	room := min(c.x.closest, 2*(c.x.Ticks[0].Value-c.x.Min))
	apart := min(3*(c.x.Max-c.x.Min)/f.PanelWidth.Points(), room/float64(count+2))
	shift := -apart * float64(count-1) / 2
	for series, cells := range panel {
		style := c.styles[series]
		if len(cells) == 0 {
			continue
		}
		if !cells.Any(c.x.has) {
			level := pointOf(c.v, cells[0], c.metric, 0).score
			p.Add(&plotter.Line{XYs: plotter.XYs{{X: c.x.Min, Y: level}, {X: c.x.Max, Y: level}}, LineStyle: style.line()})
			continue
		}
		var points []point
		for _, cell := range cells.Where(c.x.has) {
			points = append(points, pointOf(c.v, cell, c.metric, c.x.place(cell)+shift))
		}
		p.Add(verticalBars(points, draw.LineStyle{Color: style.ink, Width: 0.5}))
		p.Add(c.connect(points, style)...)
		shift += apart
	}
	c.x.Apply(&p.X)
	figure.Round(p.Y.Min, p.Y.Max, int(f.PanelHeight/15)).Apply(&p.Y)
	return p
}

// examples returns the plot of how many examples an item was given, on average.
func (c curves) examples(panel []view.Cells) figure.Plot {
	p := newLinePlot("Examples")
	for series, cells := range panel {
		var points []point
		for _, cell := range cells.Where(c.x.has) {
			if mean, ok := view.MeanExamples(cell); ok {
				points = append(points, point{at: c.x.place(cell), score: mean, incomplete: view.IsIncomplete(cell)})
			}
		}
		p.Add(c.connect(points, c.styles[series])...)
	}
	c.x.Apply(&p.X)
	figure.Round(0, max(1, p.Y.Max), 3).Apply(&p.Y)
	return p
}

// connect returns a line through the points from left to right, and a marker on each.
func (c curves) connect(points []point, s style) []plot.Plotter {
	points = slices.SortedFunc(slices.Values(points), func(a, b point) int { return cmp.Compare(a.at, b.at) })
	var places plotter.XYs
	for _, p := range points {
		places = append(places, plotter.XY{X: p.at, Y: p.score})
	}
	marker := func(i int) draw.GlyphStyle {
		glyph := s.marker(points[i].incomplete)
		if c.small {
			glyph.Radius *= 0.75
		}
		return glyph
	}
	return []plot.Plotter{
		&plotter.Line{XYs: places, LineStyle: s.line()},
		&plotter.Scatter{XYs: places, GlyphStyleFunc: marker},
	}
}
