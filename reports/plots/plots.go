// Package plots draws a report's plots with gonum/plot, one kind to a file.
//
// A plot has a panel for each split of each dataset, and notes that say how to read
// it. A plot that would be unreadable is left out, since the tables have every cell.
// The same results give the same bytes, and text from data and configs stays text.
package plots

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/reports/plots/internal/figure"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// mostMetrics is how many of a run's first metrics are plotted.
const mostMetrics = 3

// curveAxes are the axes of a grid that scores are plotted against.
var curveAxes = []string{"k", "epsilon"}

// A Plot is a picture, which has a Title and writes itself as SVG, PNG and PDF, and the name of its files.
type Plot struct {
	Name string
	*figure.Picture
}

// Items is what the plots need of the cells' items.
type Items struct {
	Confusions map[*results.Cell]*view.Confusion
	Densities  map[*results.Cell]map[string]Density // on the metrics that Metrics names
	Entities   *view.Entities
}

// Metrics returns those of a view's metrics that are plotted. The first is taken for the main one.
func Metrics(v *view.View) []string {
	metrics := slices.DeleteFunc(slices.Clone(v.Metrics), func(metric string) bool {
		return !v.Cells.Any(func(c *results.Cell) bool { return view.HasScore(c, metric) })
	})
	return metrics[:min(len(metrics), mostMetrics)]
}

// Draw returns the plots that a view calls for.
func Draw(v *view.View, items Items) []Plot {
	var plots []Plot
	add := func(picture *figure.Picture, words ...string) {
		if picture == nil {
			return
		}
		name := slug.Make(lists.JoinSome("-", words...), "plot")
		for slices.ContainsFunc(plots, func(p Plot) bool { return p.Name == name }) {
			name += "-"
		}
		plots = append(plots, Plot{name, picture})
	}
	metrics := Metrics(v)
	for i, metric := range metrics {
		add(scorePlot(v, metric), "scores", metric)
		if i > 0 {
			continue
		}
		for _, key := range curveAxes {
			add(curvePlot(v, metric, key), key, metric)
		}
		add(costPlot(v, metric), "cost", metric)
	}
	for _, metric := range metrics {
		densities := items.densitiesOn(metric)
		if densities == nil {
			continue
		}
		for _, output := range outputsOf(v.Cells) {
			add(densityPlot(v, densities, metric, output), "density", metric, output)
		}
		break
	}
	add(confusionPlot(v, items.Confusions), "confusion")
	add(entityPlot(v, items.Entities), "entity-shares")
	return plots
}
