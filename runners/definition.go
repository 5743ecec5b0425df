package runners

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// A Definition is a registry row: one method of one task.
type Definition struct {
	Task datasets.Task
	Name string
	Help string
	Keys []settings.Key

	// Build checks the settings and returns the method. It runs for every
	// cell before any work starts, so it leaves what is slow to a stage.
	Build func(env Env, spec *settings.Spec) (Method, error)

	// ShortFor, in place of Keys and Build, makes Name stand for these
	// settings, of which one is "method".
	ShortFor map[string]any

	// The fields below are optional.

	// Outputs names the outputs of a method that has several. Each is scored
	// as a cell of its own.
	Outputs func(spec *settings.Spec) []string

	// Predicts returns the kinds of metric that score a method which gives only
	// some of its task's answers. The others are left out of its cells.
	Predicts func(spec *settings.Spec) []metrics.Kind

	// MaxCalls returns the most calls that the method makes for an input, apart
	// from those of shared stages. A plan sees an item's calls only up to the
	// first reply that the cache lacks, and bounds the rest by this.
	MaxCalls func(env Env, spec *settings.Spec, in datasets.Input) models.MaxCalls

	// Evidence says how the method comes by its evidence, if it does more than
	// read the documents that come with an input.
	Evidence func(env Env, spec *settings.Spec) EvidenceUse

	// CopiesEvidence says that the method's text is its evidence as it came,
	// so that it writes no text of its own.
	CopiesEvidence bool

	// Members, if set, returns the systems that the method combines. It makes no call but theirs.
	Members func(spec *settings.Spec) []*settings.Spec

	// TrainsForTask marks the one method of a task whose examples train a
	// fine-tuned model that is named where no examples can be made, as in a check.
	// Its key "model" names that model, and its other keys have defaults.
	TrainsForTask bool
}

// EvidenceUse says how a method comes by its evidence.
type EvidenceUse struct {
	Retrieves bool // it searches for the evidence
	Selects   bool // it may pass over a part of a document, or all of it
	OwnCorpus bool // it searches a corpus of its own, and never an input's documents
}

// OutputNames returns the names of the method's outputs. That of a method with one output is empty.
func (d Definition) OutputNames(spec *settings.Spec) []string {
	if d.Outputs == nil {
		return []string{""}
	}
	return d.Outputs(spec)
}

// MostCalls returns what MaxCalls states. Without that, the calls to the models that the spec names have no bound.
func (d Definition) MostCalls(env Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	if d.MaxCalls == nil {
		return models.UnboundedCalls(spec)
	}
	return d.MaxCalls(env, spec, in)
}

// EvidenceUse returns what Evidence states, or else the zero value.
func (d Definition) EvidenceUse(env Env, spec *settings.Spec) EvidenceUse {
	if d.Evidence == nil {
		return EvidenceUse{}
	}
	return d.Evidence(env, spec)
}
