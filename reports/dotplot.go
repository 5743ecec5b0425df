package reports

import (
	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/results"
)

const hollowNote = "Hollow: incomplete, so a lower bound."

// dotPlot shows every cell's score with its interval.
func (v *view) dotPlot(metric string) *drawing.Drawing {
	l := v.layout("", func(c *results.Cell) bool { return scores(c, metric) })
	best := v.best(metric)
	l.Title, l.X = v.plotTitle(metric), metric
	l.Notes = []string{"Bars: 95% intervals."}
	if len(best) > 0 {
		l.Notes = append(l.Notes, "Diamonds: the best scores.")
	}
	if l.has(incomplete) {
		l.Notes = append(l.Notes, hollowNote)
	}
	l.Notes = append(l.Notes, v.limitNote()...)
	return chart.Dots(l.Figure, each(l, func(cells []*results.Cell) *chart.Score {
		s := plotted(cells[0], metric)
		s.Best = best[cells[0]]
		return &s
	}))
}

func (v *view) plotTitle(subject string) string { return joinSome(": ", v.name, subject) }

func plotted(cell *results.Cell, metric string) chart.Score {
	e := cell.Metrics[metric]
	return chart.Score{Value: e.Value, Low: e.CI95[0], High: e.CI95[1], Incomplete: incomplete(cell)}
}
