package reports

import (
	"slices"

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
	add := func(kind, metric string, d *drawing.Drawing) {
		if d == nil {
			return
		}
		name := kind + "-" + slug.Make(metric, "metric")
		for slices.ContainsFunc(plots, func(p plot) bool { return p.name == name }) {
			name += "-"
		}
		plots = append(plots, plot{name, d})
	}
	for i, metric := range metrics {
		add("scores", metric, v.dotPlot(metric))
		if i == 0 {
			add("k", metric, v.curvePlot(metric, "k"))
			add("epsilon", metric, v.curvePlot(metric, "epsilon"))
		}
	}
	for _, metric := range metrics {
		if d, err := v.densityPlot(dir, metric); err != nil || d != nil {
			add("density", metric, d)
			return plots, err
		}
	}
	return plots, nil
}
