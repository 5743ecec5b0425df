package reports

import (
	"slices"

	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/results"
)

const hollowNote = "Hollow: incomplete, so a lower bound."

// dotPlot shows every cell's score with its interval.
func (v *view) dotPlot(metric string) *drawing.Drawing {
	l := layoutOf(v.withMeans, "", func(c *results.Cell) bool { return scores(c, metric) })
	l.Title, l.X = v.subtitle(metric), v.scaled(metric)
	l.Notes = append(l.Notes, "Bars: 95% intervals.")
	if l.has(func(c *results.Cell) bool { return v.best[score{c, metric}] }) {
		l.Notes = append(l.Notes, "Diamonds: the best scores.")
	}
	if l.has(incomplete) {
		l.Notes = append(l.Notes, hollowNote)
	}
	l.Notes = slices.Concat(l.Notes, v.doubts(), v.commonNotes())
	return chart.Dots(l.Figure, each(l, func(cells []*results.Cell) *chart.Score {
		s := v.plotted(cells[0], metric)
		s.Best = v.best[score{cells[0], metric}]
		return &s
	}))
}

func (v *view) plotted(cell *results.Cell, metric string) chart.Score {
	e := cell.Metrics[metric]
	return chart.Score{Value: e.Value * v.scale, Low: e.CI95[0] * v.scale, High: e.CI95[1] * v.scale, Incomplete: incomplete(cell)}
}
