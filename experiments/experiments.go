// Package experiments runs a config and stores its results.
//
// Load expands the config into a grid of jobs. Run builds each job's method, and sends every
// item down one straight line: method, checks, score, store. Plan is the same run with no model
// to call. Open stops after the building, for a program that has inputs of its own.
//
// Faults are found before money is spent. So the methods are first built with only the cache
// to answer the datasets' steps. If it lacks a reply, they are built again once that is paid for.
package experiments

import (
	"runtime/debug"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
)

// Options adjusts a config as it is loaded.
type Options = grid.Options

// An Experiment plans and runs the chosen jobs of a grid. It keeps no state, so it can do so any number of times.
type Experiment struct {
	Grid *grid.Grid
}

// Load reads and checks the config at path. It loads no dataset and calls no model.
func Load(path string, registry *components.Registry, options Options) (*Experiment, error) {
	g, err := grid.Load(path, registry, options)
	if err != nil {
		return nil, err
	}
	return &Experiment{Grid: g}, nil
}

// Choose returns an experiment of just some of the chosen jobs.
func (e *Experiment) Choose(keep func(*grid.Job) bool) *Experiment {
	return &Experiment{Grid: e.Grid.Choose(keep)}
}

// Version returns claimgrid's version, as the Go toolchain recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/claimgrid/claimgrid" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
