package classify

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

// Task returns the task of giving a text a label.
func Task() tasks.Definition {
	return tasks.Definition{
		Shape:           datasets.ShapeOf(datasets.Classify),
		Help:            "gives a text one of the dataset's labels",
		Metrics:         []string{"macro-F1", "accuracy"},
		Baseline:        "random",
		TrainedBaseline: "majority",
	}
}
