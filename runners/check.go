package runners

import (
	"context"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// A Check has a model score a predicted text against its source, from 0 to 1.
// It needs no gold, and its scores stand beside those of the metrics.
type Check func(ctx context.Context, source, text string) (float64, error)

// A CheckDefinition is a registry row: one method of a [checks] table.
type CheckDefinition struct {
	Name  string
	Help  string
	Keys  []settings.Key
	Build func(env Env, spec *settings.Spec) (Check, error)

	// MaxCalls, if set, returns the most calls for one text. The source is empty if it is not known yet.
	MaxCalls func(spec *settings.Spec, source string) models.MaxCalls
}

// MostCalls returns what MaxCalls states. Without that, the calls to the models that the spec names have no bound.
func (d CheckDefinition) MostCalls(spec *settings.Spec, source string) models.MaxCalls {
	if d.MaxCalls == nil {
		return models.UnboundedCalls(spec)
	}
	return d.MaxCalls(spec, source)
}
