package chart

import (
	"image/color"
	"slices"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// Bars draws values[panel][series][row] as bars from zero, with the bars of all
// series side by side in each of the named rows. A nil series has no bars.
func Bars(f Figure, names []string, values [][][]float64) *drawing.Drawing {
	const thickness, between = 4.5, 3
	if len(f.Series) > MaxSeries {
		return nil
	}
	named, stack := f, thickness*float64(len(f.Series))
	named.Series = names
	g := newRows(named, max(10, stack+between))
	if g == nil {
		return nil
	}
	x := covering(append(slices.Concat(slices.Concat(values...)...), 0), g.xSteps())
	for i, panel := range values {
		frame := g.panel(i, x)
		for series, lengths := range panel {
			for row, length := range lengths {
				y := g.middle(frame, row) - stack/2 + (float64(series)+0.5)*thickness
				g.Add(bar(series, pt(frame.left, y), frame.atX(length), thickness))
			}
		}
		g.Line(axisInk, hairline, pt(frame.left, frame.top), pt(frame.left, frame.bottom()))
	}
	g.legend(f.Series, func(i int, from, to drawing.Point) { g.Add(bar(i, from, to.X, thickness)) })
	return g.finish(f.Notes)
}

// bar is in its series' ink. Every other series is hollow, for print in grey.
func bar(series int, from drawing.Point, right, thickness float64) drawing.Path {
	const outline = 0.6
	ink, half := seriesStyle(series).ink, (thickness-outline)/2
	return drawing.Path{
		Points: []drawing.Point{pt(from.X, from.Y-half), pt(right, from.Y-half), pt(right, from.Y+half), pt(from.X, from.Y+half)},
		Closed: true, Fill: [2]color.RGBA{paper, ink}[series%2], Stroke: ink, Width: outline,
	}
}
