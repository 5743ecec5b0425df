// Package preparation holds the steps that clean, translate or tidy the rows of
// a dataset.
//
// A step sees one row at a time, with its gold, and keeps, changes or drops it.
// No row is dropped without a reason. Steps call models like any method, so
// their replies are cached, and preparing the same rows again costs nothing.
package preparation

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/settings"
)

// A Step returns what becomes of a row, which keeps its id. It is called for
// many rows at once.
//
// An error from Drop removes the row. Any other leaves the split unprepared
// until a later run.
type Step func(ctx context.Context, row datasets.Item) (datasets.Item, error)

// A Definition is a registry row: one kind of step.
type Definition struct {
	Name string
	Help string
	Keys []settings.Key

	// Result is what tables call a split that the step was applied to, as in "cleaned".
	Result string

	// ReadsGold rules out a split whose answers are withheld.
	ReadsGold bool

	// Build checks the settings and returns the step. It calls no model.
	Build func(env Env, spec *settings.Spec) (Step, error)

	// MaxCalls, if set, returns the most calls for one row.
	MaxCalls func(spec *settings.Spec, row datasets.Item) models.MaxCalls
}

// Link builds the step of a spec, for a Chain.
func (d Definition) Link(env Env, spec *settings.Spec) (Link, error) {
	step, err := d.Build(env, spec)
	if err != nil {
		return Link{}, err
	}
	return Link{Name: d.Name, Step: step, maxCalls: func(row datasets.Item) models.MaxCalls {
		if d.MaxCalls == nil {
			return models.UnboundedCalls(spec)
		}
		return d.MaxCalls(spec, row)
	}}, nil
}

// Env is what a run lends to a step.
type Env struct {
	ask.Access
	Shape    datasets.Shape // of the config's task
	Language string         // of the dataset that the step makes
	Labels   []string       // the dataset's label set, if it has one
}

// Builtins returns the steps that come with claimgrid.
func Builtins() []Definition {
	return []Definition{tidyStep(), languageStep(), flagStep(), translateStep(), commandStep()}
}

// Drop returns the error that removes a row. Rows are counted by reason, so
// what is peculiar to this one goes in detail.
func Drop(reason, detail string) error { return &dropped{reason, detail} }

type dropped struct{ reason, detail string }

func (d *dropped) Error() string { return "dropped: " + d.reason }
