package endpoint

import (
	"context"
	"io"

	"github.com/claimgrid/claimgrid/settings"
)

// Local is the part of an Endpoint whose provider runs the weights itself. It
// takes the place of Connect. Such a provider also applies truncate itself, by
// the model's tokenizer, and marks those answers Shortened.
type Local struct {
	// Locate finds the exact weights that the spec names, which are the
	// model's identity in the cache. It starts no program.
	Locate func(ctx context.Context, search Search) (Weights, error)

	// NewEngine is called once a run for each provider, and never offline. It
	// leaves slow work to the first request.
	NewEngine func(notify func(message string)) Engine

	// Truncating is the body of an Embed or Task request whose texts are to be cut to fit, whatever truncate says.
	Truncating any
}

// A Search is what Locate has to go on.
type Search struct {
	Dir     string // where a relative path starts
	Known   string // the Name found last time for this model, if any
	Offline bool   // no network may be used, and weights that can't be found are no error

	// Repeated says that the config may be a stranger's and the weights long
	// changed, so Known stands and the disk is not read. It comes with Offline.
	Repeated bool
}

// Weights are one exact version of a model.
type Weights struct {
	Name     string // the same wherever they lie
	Location string // as the Engine takes it
}

// An Engine runs all of a provider's models for one run.
type Engine interface {
	// Caller serves the weights at a location, or in a folder, with a spec's settings.
	Caller(spec *settings.Spec, location string) Caller
	io.Closer
}
