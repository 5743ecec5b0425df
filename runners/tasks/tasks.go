// Package tasks defines a task as a row of the registry: what its answers are, how
// they are scored, which method is its baseline, and how its data is checked.
//
// Other code asks the row these things, and never what the task is called. Each
// built-in row is in the file task.go beside the task's methods.
package tasks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/trace"
)

// A Definition is a registry row: one task. Its methods are the registry's
// methods that name it.
type Definition struct {
	// Shape has the task's name, the parts of its answers and the usual columns of its files.
	datasets.Shape

	Help string

	// Metrics are the columns of the table when a config names none. A task
	// whose main answer is a label also gets the F1 of each label.
	Metrics []string

	// ExtraMetrics, if set, returns further default metrics that a split's items call for.
	ExtraMetrics func(items []datasets.Item) []string

	// Baseline names the trivial method that is added to every table. On a
	// dataset with training items, TrainedBaseline takes its place if it is set.
	Baseline, TrainedBaseline string

	// Source, if set, returns the text that a [checks] table compares an answer with,
	// given the passages that the method read. Without it that is the item's input.
	Source func(input datasets.Input, read []trace.Passage) string

	// PartialGold says that a dataset may have gold for only some parts of the answer.
	// The metrics of the other parts are then left out, since they would read as zeros.
	PartialGold bool

	// SliceBySeenGold also scores the items in two slices: those whose reference
	// text is that of some training item, which a system can copy, and the rest.
	SliceBySeenGold bool

	// CheckItems, if set, refuses items that these metrics would not score fairly.
	// It is called before any item runs.
	CheckItems func(items []datasets.Item, scoredBy []metrics.Metric) error
}

// Kinds returns the parts of an answer, the main one first.
func (d Definition) Kinds() []metrics.Kind {
	all := []metrics.Kind{metrics.Text, metrics.Label, metrics.Ranking}
	return slices.DeleteFunc(all, func(kind metrics.Kind) bool { return !d.Predicts(kind) })
}

// mostLabelsListed is the largest label set whose labels each get a column of F1 by default.
const mostLabelsListed = 100

// DefaultMetrics returns the metrics of a split when none are named. Its format's own come first.
func (d Definition) DefaultMetrics(format datasets.Format, labels []string, items []datasets.Item) []string {
	names := lists.AppendNew(slices.Clone(format.Metrics[d.Task]), d.Metrics...)
	if d.Main() == metrics.Label && len(labels) <= mostLabelsListed {
		for _, label := range labels {
			names = append(names, "F1:"+label)
		}
	}
	if d.ExtraMetrics != nil {
		names = append(names, d.ExtraMetrics(items)...)
	}
	return names
}

// CheckMetrics refuses the first metric that reads a part which the task's answers lack.
func (d Definition) CheckMetrics(list []metrics.Metric) error {
	for _, metric := range list {
		if !d.Predicts(metric.Kind) {
			return fmt.Errorf("%s scores a %s, which the task %s does not predict", metric.Name, metric.Kind, d.Task)
		}
	}
	return nil
}

// BaselineFor names the trivial baseline of a dataset with training items, or
// without them. It returns "" if the task has none.
func (d Definition) BaselineFor(hasTraining bool) string {
	if hasTraining && d.TrainedBaseline != "" {
		return d.TrainedBaseline
	}
	return d.Baseline
}

// IsBaseline reports whether a method is one of the task's trivial baselines.
func (d Definition) IsBaseline(method string) bool {
	return method == d.Baseline || method == d.TrainedBaseline
}

// SourceOf returns the text that an answer must be faithful to.
func (d Definition) SourceOf(input datasets.Input, read []trace.Passage) string {
	if d.Source == nil {
		return input.Text
	}
	return d.Source(input, read)
}

// Scorable divides metrics into those that can score the items and those that
// the items have no gold for. Its error is that of CheckItems.
func (d Definition) Scorable(list []metrics.Metric, items []datasets.Item) (kept, goldless []metrics.Metric, err error) {
	for _, metric := range list {
		hasGold := func(item datasets.Item) bool { return hasPart(item.Gold, metric.Kind) }
		if d.PartialGold && !slices.ContainsFunc(items, hasGold) {
			goldless = append(goldless, metric)
		} else {
			kept = append(kept, metric)
		}
	}
	if d.CheckItems != nil {
		err = d.CheckItems(items, kept)
	}
	return kept, goldless, err
}

func hasPart(gold answers.Gold, kind metrics.Kind) bool {
	switch kind {
	case metrics.Text:
		return strings.TrimSpace(gold.Text) != ""
	case metrics.Label:
		return gold.Label != ""
	}
	return len(gold.Relevance) > 0
}
