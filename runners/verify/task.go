package verify

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

// Task returns the task of claim verification.
func Task() tasks.Definition {
	return tasks.Definition{
		Shape:           datasets.ShapeOf(datasets.Verify),
		Help:            "gives a claim a verdict, and ranks the evidence that it rests on",
		Metrics:         []string{"macro-F1", "accuracy"},
		Baseline:        "random",
		TrainedBaseline: "majority",
	}
}
