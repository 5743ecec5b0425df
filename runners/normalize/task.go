package normalize

import (
	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

// Task returns the task of claim normalization.
func Task() tasks.Definition {
	return tasks.Definition{
		Shape:           datasets.ShapeOf(datasets.Normalize),
		Help:            "rewrites a post as the claim that it makes",
		Metrics:         []string{"METEOR"},
		ExtraMetrics:    meteorForScript,
		Baseline:        "copy",
		SliceBySeenGold: true,
	}
}

// meteorForScript adds the variant of METEOR that finds the words of a script without spaces, if the references need it.
func meteorForScript(items []datasets.Item) []string {
	golds := make([]answers.Gold, len(items))
	for i, item := range items {
		golds[i] = item.Gold
	}
	if metrics.InUnspacedScript(golds) {
		return []string{"METEOR:unicode"}
	}
	return nil
}
