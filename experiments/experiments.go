// Package experiments runs a config from a Go program, as "claimgrid run" does.
//
// Every fault in the config or the data is reported before any work is done or
// any money spent. To offer the commands themselves, with components of your
// own, call cli.Main.
package experiments

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/internal/engine"
	"github.com/claimgrid/claimgrid/internal/trust"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
)

// Options adjusts a config as it is loaded, as the flags of the same names do.
type Options struct {
	Set    []string // assignments of the form PATH=VALUE
	Splits []string // in place of the config's
	Limit  int      // if positive, each split is cut to its first items
	Only   []string // terms of the form KEY=VALUE, which choose the cells to run

	// Data is the folder of the data files. If it is empty they are sought
	// under $CLAIMGRID_DATA and then beside the config.
	Data string

	// Untrusted treats the config as the command does, as one that may be a stranger's:
	// Run refuses it unless "claimgrid trust" has given it the grants that it needs.
	// Otherwise the program that names a config vouches for it.
	Untrusted bool
}

// An Experiment is a checked config, expanded into cells.
type Experiment struct{ grid *engine.Experiment }

// Load reads and checks the config at path. It calls no model.
func Load(path string, registry *components.Registry, options Options) (*Experiment, error) {
	var policy *trust.Policy
	if options.Untrusted {
		policy = trust.NewPolicy(filepath.Dir(path), options.Data, options.Set)
	}
	grid, err := engine.Load(path, registry, engine.Options{
		Set: options.Set, Splits: options.Splits, Limit: options.Limit, Only: options.Only, Data: options.Data, Trust: policy,
	})
	if err != nil {
		return nil, err
	}
	return &Experiment{grid}, nil
}

// RunOptions says where and how an experiment runs.
type RunOptions struct {
	Out   string // the results folder
	Cache string // the folder of model replies, indexes and trained models

	Offline bool     // makes no model call, and needs no key
	Budget  *float64 // if set, the most to spend, in the currency of the config's prices

	// Progress, if set, is told how many items are done. It is never called twice at once.
	Progress func(done, total int)
}

// Run runs the cells and stores the results, of which reports.Write makes tables
// and plots. Items that fail are counted in the summary and are no error. If ctx
// is cancelled the replies received are kept, and a second Run goes on from them.
func (e *Experiment) Run(ctx context.Context, options RunOptions) (*results.Summary, error) {
	if options.Out == "" || options.Cache == "" {
		return nil, errors.New("experiments: RunOptions needs both Out and Cache")
	}
	return e.grid.Run(ctx, engine.RunOptions{
		Out: options.Out, Progress: options.Progress,
		Models: models.Options{Cache: options.Cache, Offline: options.Offline, Budget: options.Budget},
	})
}
