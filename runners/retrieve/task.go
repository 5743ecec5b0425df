package retrieve

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

// Task returns the task of ranking documents for a query.
func Task() tasks.Definition {
	return tasks.Definition{
		Shape:    datasets.ShapeOf(datasets.Retrieve),
		Help:     "ranks the documents of a corpus for a query",
		Metrics:  []string{"R@5", "MAP", "MRR", "nDCG@10"},
		Baseline: "random",
	}
}
