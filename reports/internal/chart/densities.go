package chart

import (
	"slices"

	"github.com/claimgrid/claimgrid/reports/internal/drawing"
)

// mostOverlaid is the most densities that can cross in a panel and be followed.
const mostOverlaid = 5

// Densities draws densities[panel][series], each given at equal steps from 0
// to 1, or nil. A few series are curves on one axis; more get a row each.
func Densities(f Figure, densities [][][]float64) *drawing.Drawing {
	if len(f.Series) > mostOverlaid {
		return ridges(f, densities)
	}
	g := newLines(f, 0)
	if g == nil {
		return nil
	}
	for i, panel := range densities {
		frame := g.frame(i)
		frame.x = covering([]float64{0, 1}, g.xSteps())
		frame.y = covering(append(slices.Concat(panel...), 0), 5)
		frame.drawY(g.Drawing)
		frame.drawX(g.Drawing, true)
		if g.startsRow(i) {
			frame.nameY(g.Drawing, f.Y)
		}
		for series, density := range panel {
			seriesStyle(series).line(g.Drawing, frame.curve(density)...)
		}
	}
	g.legend(f.Series, func(i int, from, to drawing.Point) { seriesStyle(i).line(g.Drawing, from, to) })
	return g.finish(f.Notes)
}

func ridges(f Figure, densities [][][]float64) *drawing.Drawing {
	pitch := 14.0
	if len(f.Panels)*len(f.Series) > 100 {
		pitch = 10
	}
	g := newRows(f, pitch)
	if g == nil {
		return nil
	}
	for i, panel := range densities {
		frame := g.panel(i, covering([]float64{0, 1}, g.xSteps()))
		for row, density := range panel {
			if density == nil {
				continue
			}
			ridge := frame
			ridge.height = g.pitch - 1.5
			ridge.top, ridge.y = g.middle(frame, row)-ridge.height/2, scale{high: slices.Max(density)}
			crest := ridge.curve(density)
			g.Add(drawing.Path{Points: append(slices.Clone(crest), ridge.at(1, 0), ridge.at(0, 0)), Closed: true, Fill: paleInk})
			g.Line(plainInk, 0.6, crest...)
		}
	}
	return g.finish(append([]string{"Each density is scaled to the height of its row."}, f.Notes...))
}

// curve places values given at equal steps from 0 to 1.
func (f frame) curve(values []float64) []drawing.Point {
	points := make([]drawing.Point, len(values))
	for i, value := range values {
		points[i] = f.at(float64(i)/float64(len(values)-1), value)
	}
	return points
}
