package reports

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/reports/internal/kde"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// fewItems is the number of scores below which a density is mostly its kernel.
const fewItems = 20

// densities estimates how a metric's per-item scores are spread in each cell but
// the trivial baselines, holding one cell's scores at a time. It is nil when there
// are none, or when each is 0 or 1, since then their mean says it all.
func (v *view) densities(dir, metric string) (map[*results.Cell][]float64, error) {
	densities := map[*results.Cell][]float64{}
	reader := folders.NewScoreReader(dir, metric)
	graded := false
	for _, cell := range v.cells {
		if !scores(cell, metric) || cell.Baseline {
			continue
		}
		items, err := reader.Read(cell.ID)
		if former := metrics.FormerName(metric); err == nil && len(items) == 0 && former != metric {
			items, err = folders.NewScoreReader(dir, former).Read(cell.ID)
		}
		if err != nil || len(items) == 0 { // a metric such as macro-F1 scores no single item
			return nil, err
		}
		graded = graded || slices.ContainsFunc(items, func(score float64) bool { return score > 0 && score < 1 })
		densities[cell] = kde.Density(items)
	}
	if !graded {
		return nil, nil
	}
	return densities, nil
}

// densityPlot draws the densities of one output, and of the systems that have only one.
func (v *view) densityPlot(densities map[*results.Cell][]float64, metric, output string) *drawing.Drawing {
	l := v.layout("", func(c *results.Cell) bool { return densities[c] != nil && (c.Output == output || c.Output == "") })
	l.Title, l.X, l.Y = v.subtitle(lists.JoinSome(" at ", "density of "+metric, output)), metric+" of an item", "Density"
	if l.has(func(c *results.Cell) bool { return c.Metrics[metric].N < fewItems }) {
		l.Notes = append(l.Notes, fmt.Sprintf("A density of fewer than %d items, as here, is only a sketch.", fewItems))
	}
	if l.has(hasFailures) {
		l.Notes = append(l.Notes, "Failed items score zero.")
	}
	for series := range l.Series {
		if slices.ContainsFunc(l.cells, func(panel [][]*results.Cell) bool { return slices.ContainsFunc(panel[series], incomplete) }) {
			l.Series[series] += " †"
			l.Notes = lists.AppendNew(l.Notes, "† Incomplete on some split: untried items score zero.")
		}
	}
	l.Notes = append(l.Notes, v.commonNotes()...)
	return chart.Densities(l.Figure, each(l, func(cells []*results.Cell) []float64 { return densities[cells[0]] }))
}
