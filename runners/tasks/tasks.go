// Package tasks says what each task is scored by, and which method is its floor.
package tasks

import (
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
)

// MetricKinds returns the kinds of metric that can score a task.
func MetricKinds(task datasets.Task) []metrics.Kind {
	switch task {
	case datasets.Retrieve:
		return []metrics.Kind{metrics.Ranking}
	case datasets.Normalize:
		return []metrics.Kind{metrics.Text}
	case datasets.Classify:
		return []metrics.Kind{metrics.Label}
	case datasets.Verify:
		return []metrics.Kind{metrics.Label, metrics.Ranking}
	case datasets.Justify:
		return []metrics.Kind{metrics.Text, metrics.Label, metrics.Ranking}
	}
	return nil
}

// mostLabelsListed is the largest label set whose labels each get a column of F1 by default.
const mostLabelsListed = 100

// MetricsFor returns the metrics of a split when none are named: the task's
// defaults, each label's F1, and one that sees the script of the references if
// a default cannot.
func MetricsFor(task datasets.Task, labels []string, items []datasets.Item) []string {
	names := DefaultMetrics(task, labels...)
	if !slices.Contains(names, "METEOR") {
		return names
	}
	golds := make([]answers.Gold, len(items))
	for i, item := range items {
		golds[i] = item.Gold
	}
	if metrics.InUnspacedScript(golds) {
		names = append(names, "METEOR:unicode")
	}
	return names
}

// DefaultMetrics returns the metrics of a task when none are named. Given a
// label set, a task that predicts labels also gets each label's F1.
func DefaultMetrics(task datasets.Task, labels ...string) []string {
	if len(labels) > mostLabelsListed {
		labels = nil
	}
	switch task {
	case datasets.Retrieve:
		return []string{"R@5", "MAP", "MRR", "nDCG@10"}
	case datasets.Normalize:
		return []string{"METEOR"}
	case datasets.Classify, datasets.Verify:
		names := []string{"macro-F1", "accuracy"}
		for _, label := range labels {
			names = append(names, "F1:"+label)
		}
		return names
	case datasets.Justify:
		return []string{"ROUGE-1", "ROUGE-2", "ROUGE-L"}
	}
	return nil
}

// Baseline names the method that is a task's floor, on a dataset with training
// items or without.
func Baseline(task datasets.Task, trained bool) string {
	switch {
	case task == datasets.Normalize:
		return "copy"
	case task == datasets.Justify:
		return "lead"
	case task != datasets.Retrieve && trained:
		return "majority"
	}
	return "random"
}
