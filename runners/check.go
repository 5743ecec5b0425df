package runners

import (
	"cmp"
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// A Check has a model score a predicted text against its source, from 0 to 1.
// It needs no gold, and its scores stand beside those of the metrics.
type Check func(ctx context.Context, source, text string) (float64, error)

// A GoldCheck scores a prediction of any task against the item's gold, from 0 to 1.
type GoldCheck func(ctx context.Context, c CheckCase) (float64, error)

// A CheckCase is an item with what a system answered.
type CheckCase struct {
	datasets.Item
	Prediction answers.Prediction
	Source     string // what a predicted text must be faithful to
}

// A CheckDefinition is a registry row: one method of a [checks] table.
type CheckDefinition struct {
	Name  string
	Help  string
	Keys  []settings.Key
	Build func(env Env, spec *settings.Spec) (Check, error)

	// BuildWithGold is set in place of Build by a check that reads the gold. Its Keys include PartKey.
	BuildWithGold func(env Env, spec *settings.Spec) (GoldCheck, error)

	// MaxCalls, if set, returns the most calls for one text. The source is empty if it is not known yet.
	MaxCalls func(spec *settings.Spec, source string) models.MaxCalls
}

// PartKey returns the key that says which part of an answer a check with gold scores.
func PartKey() settings.Key {
	return settings.Key{
		Name: "part", Kind: settings.Text, Choices: []string{string(metrics.Text), string(metrics.Label), string(metrics.Ranking)},
		Help: "the part of an answer that is scored, which counts as 0 where it failed; without it, the task's main part",
	}
}

// ReadsGold reports whether the check can score only a split that has gold.
func (d CheckDefinition) ReadsGold() bool { return d.BuildWithGold != nil }

// Part returns the part of a task's answers that the check scores.
func (d CheckDefinition) Part(spec *settings.Spec, task datasets.Shape) metrics.Kind {
	if !d.ReadsGold() {
		return metrics.Text
	}
	return cmp.Or(metrics.Kind(spec.Text("part")), task.Main())
}

// Scorer builds the check, whichever kind it is.
func (d CheckDefinition) Scorer(env Env, spec *settings.Spec) (GoldCheck, error) {
	if d.ReadsGold() {
		return d.BuildWithGold(env, spec)
	}
	check, err := d.Build(env, spec)
	return func(ctx context.Context, c CheckCase) (float64, error) {
		return check(ctx, c.Source, c.Prediction.Text)
	}, err
}

// MostCalls returns what MaxCalls states. Without that, the calls to the models that the spec names have no bound.
func (d CheckDefinition) MostCalls(spec *settings.Spec, source string) models.MaxCalls {
	if d.MaxCalls == nil {
		return models.UnboundedCalls(spec)
	}
	return d.MaxCalls(spec, source)
}
