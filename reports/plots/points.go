package plots

import (
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

const (
	intervalNote = "Bars: 95% intervals."
	hollowNote   = "Hollow: incomplete, so a lower bound."
)

// A point is a cell's score and its interval, on the report's scale.
type point struct {
	at               float64 // its place on the plot's other axis
	score, low, high float64
	incomplete       bool
}

func pointOf(v *view.View, cell *results.Cell, metric string, at float64) point {
	e, scale := cell.Metrics[metric], v.Numbers.Scale
	p := point{at: at, score: e.Value * scale, low: e.CI95[0] * scale, high: e.CI95[1] * scale}
	p.incomplete = view.IsIncomplete(cell)
	if p.low == p.high { // there is no interval
		p.low, p.high = p.score, p.score
	}
	return p
}

// scoreRange returns the range of the points' scores and intervals.
func scoreRange(points []point) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, p := range points {
		low, high = min(low, p.low, p.score), max(high, p.high, p.score)
	}
	return low, high
}

// intervals returns the middle and the reach of each interval, as gonum's error bars
// take them. They don't start at the score, which a bootstrap interval need not hold.
func intervals(points []point) (middles plotter.XYs, reaches plotter.Errors) {
	reaches = make(plotter.Errors, len(points))
	for i, p := range points {
		middles = append(middles, plotter.XY{X: p.at, Y: (p.low + p.high) / 2})
		reaches[i].Low, reaches[i].High = (p.high-p.low)/2, (p.high-p.low)/2
	}
	return middles, reaches
}

func verticalBars(points []point, line draw.LineStyle) *plotter.YErrorBars {
	middles, reaches := intervals(points)
	return &plotter.YErrorBars{XYs: middles, YErrors: plotter.YErrors(reaches), LineStyle: line, CapWidth: 2}
}

func horizontalBars(points []point, line draw.LineStyle) *plotter.XErrorBars {
	middles, reaches := intervals(points)
	for i, m := range middles {
		middles[i] = plotter.XY{X: m.Y, Y: m.X}
	}
	return &plotter.XErrorBars{XYs: middles, XErrors: plotter.XErrors(reaches), LineStyle: line}
}
