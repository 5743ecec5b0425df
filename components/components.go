// Package components lists the formats, methods, retrievers, providers and metrics
// that a config can name. That one list checks configs, supplies their defaults
// and writes the reference manual.
package components

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/preparation"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/checks"
	"github.com/claimgrid/claimgrid/runners/classify"
	"github.com/claimgrid/claimgrid/runners/justify"
	"github.com/claimgrid/claimgrid/runners/normalize"
	"github.com/claimgrid/claimgrid/runners/verify"
	"github.com/claimgrid/claimgrid/runners/vote"
)

// A Registry holds every component that a config can name. To add your own,
// append it to the value that Builtins returns.
type Registry struct {
	Formats    []datasets.Format
	Steps      []preparation.Definition // of a dataset's "prepare"
	Methods    []runners.Definition
	Retrievers []retrievers.Definition // each is also a method of the task "retrieve"
	Providers  []models.Provider
	Metrics    []metrics.Definition
	Checks     []runners.CheckDefinition
}

// Builtins returns a new registry of claimgrid's own components.
func Builtins() *Registry {
	return &Registry{
		Formats:    datasets.Builtins(),
		Steps:      preparation.Builtins(),
		Methods:    slices.Concat(normalize.Builtins(), classify.Builtins(), verify.Builtins(), justify.Builtins(), vote.Builtins()),
		Retrievers: retrievers.Builtins(),
		Providers:  models.Builtins(),
		Metrics:    metrics.Builtins(),
		Checks:     checks.Builtins(),
	}
}

// Format returns the format with the given name.
func (r *Registry) Format(name string) (datasets.Format, error) {
	return suggest.Find("format", name, r.Formats, func(f datasets.Format) string { return f.Name })
}
