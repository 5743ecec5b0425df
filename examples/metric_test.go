package examples_test

import (
	"log"
	"slices"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/metrics"
)

// buildWorstRecall makes the metric for one dataset's labels. Each label has two
// counts: the items that have it, and those of them that were predicted rightly.
func buildWorstRecall(request metrics.Request) (metrics.Metric, error) {
	labels := request.Labels
	return metrics.Metric{Pool: &metrics.Pool{
		Width: 2 * len(labels),
		Count: func(c metrics.Case, counts []float64) {
			i := slices.Index(labels, c.Gold.Label)
			if i < 0 {
				return
			}
			counts[2*i] = 1
			if c.Prediction.Label == c.Gold.Label {
				counts[2*i+1] = 1
			}
		},
		Value: func(sums []float64) float64 {
			worst := 1.0
			for i := range labels {
				if items, right := sums[2*i], sums[2*i+1]; items > 0 { // a resample may lack a label
					worst = min(worst, right/items)
				}
			}
			return worst
		},
	}}, nil
}

// A pooled metric is no mean over the items. It is computed from counts that are summed over them, as F1 is.
func Example_pooledMetric() {
	registry := components.Builtins()
	registry.Metrics = append(registry.Metrics, metrics.Definition{
		Name:  "worst-recall",
		Help:  "the lowest recall of any label",
		Kind:  metrics.Label,
		Build: buildWorstRecall,
	})
	if err := runConfig("testdata/metric.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// nearest: worst-recall 1.00
	// majority: worst-recall 0.00
}
