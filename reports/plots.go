package reports

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/results"
)

// plottedMetrics is how many of a run's first metrics get a dot plot.
const plottedMetrics = 3

// A plot is a drawing and the name of its files.
type plot struct {
	name    string
	drawing *drawing.Drawing
}

// plots draws those that the results in dir call for and that can be read. The
// first metric is taken for the main one.
func (v *view) plots(dir string) ([]plot, error) {
	metrics := slices.DeleteFunc(slices.Clone(v.metrics), func(metric string) bool {
		return !v.has(func(c *results.Cell) bool { return scores(c, metric) })
	})
	metrics = metrics[:min(len(metrics), plottedMetrics)]
	var plots []plot
	add := func(d *drawing.Drawing, words ...string) {
		if d == nil {
			return
		}
		name := slug.Make(lists.JoinSome("-", words...), "plot")
		for slices.ContainsFunc(plots, func(p plot) bool { return p.name == name }) {
			name += "-"
		}
		plots = append(plots, plot{name, d})
	}
	for i, metric := range metrics {
		add(v.dotPlot(metric), "scores", metric)
		if i == 0 {
			add(v.curvePlot(metric, "k"), "k", metric)
			add(v.curvePlot(metric, "epsilon"), "epsilon", metric)
			add(v.costPlot(metric), "cost", metric)
		}
	}
	for _, metric := range metrics {
		densities, err := v.densities(dir, metric)
		if err != nil {
			return nil, err
		} else if densities == nil {
			continue
		}
		for _, output := range v.outputs() {
			add(v.densityPlot(densities, metric, output), "density", metric, output)
		}
		break
	}
	return plots, nil
}

// outputs returns the names of the cells' outputs, or the one empty name if none has any.
func (v *view) outputs() []string {
	var outputs []string
	for _, cell := range v.cells {
		if cell.Output != "" {
			outputs = lists.AppendNew(outputs, cell.Output)
		}
	}
	return padded(outputs, 1)
}
