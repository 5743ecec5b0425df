package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// A Session holds the systems of an experiment's chosen jobs, with the models and stages that they share.
type Session struct {
	Systems []*System

	workspace *workspace
	options   RunOptions
	checked   []*System // those that passed check, even if complete dropped them

	// withoutData is set by a plan, and gathers the jobs that lack a data file. To any other session that is a fault.
	withoutData map[*grid.Job]bool
}

// A BuildError says why the data or the methods of some cells could not be made ready.
type BuildError struct{ error }

func (e BuildError) Unwrap() error { return e.error }

// Check finds the faults that Run would find before it spends anything. It stores no result.
func (e *Experiment) Check(ctx context.Context, options RunOptions) error {
	s, err := openChecked(ctx, e.Grid, options, modelOptions(e.Grid, options))
	if err != nil {
		return err
	}
	return s.Close()
}

// Open does what Run does before its first item: it checks the chosen jobs, prepares their
// rows and builds their methods. The session lasts until it is closed or ctx is cancelled.
func (e *Experiment) Open(ctx context.Context, options RunOptions) (*Session, error) {
	return open(ctx, e.Grid, options, modelOptions(e.Grid, options))
}

// OpenLasting is Open for a process that goes on for good, such as a server. It trains the
// models at once. Afterwards a model that halts is tried again, and the session's memory
// does not grow with the number of inputs: of the stages built later, it keeps only spareStages.
func (e *Experiment) OpenLasting(ctx context.Context, options RunOptions, spareStages int) (*Session, error) {
	calls := modelOptions(e.Grid, options)
	calls.Lasting = true
	s, err := open(ctx, e.Grid, options, calls)
	if err != nil {
		return nil, err
	}
	s.workspace.shared.Stop()
	if err := s.Train(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.workspace.env.Stages.Settle(spareStages)
	return s, nil
}

func open(ctx context.Context, g *grid.Grid, options RunOptions, calls models.Options) (*Session, error) {
	s, err := openChecked(ctx, g, options, calls)
	if err != nil {
		return nil, err
	}
	if err := s.complete(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// openChecked returns a session that has its grants and has passed check.
func openChecked(ctx context.Context, g *grid.Grid, options RunOptions, calls models.Options) (*Session, error) {
	if err := g.Permit(options.Offline, options.Cache); err != nil {
		return nil, err
	}
	if err := cache.CheckVersion(options.Cache); err != nil {
		return nil, err
	}
	s := &Session{workspace: newWorkspace(ctx, g, options, calls), options: options}
	if err := s.check(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops the work in flight and releases the models.
func (s *Session) Close() error { return s.workspace.close() }

// check does all that costs nothing. It checks every chosen job against its files, and builds
// the methods that learn from no paid step. It reports all the faults that it finds at once.
func (s *Session) check() error {
	w := s.workspace
	runFileFaults := w.grid.RunFileFaults(s.options.Out)
	var faults []string
	for _, job := range w.grid.Chosen {
		system := &System{Job: job, name: job.Cells[0].Name(), task: &w.grid.Task}
		var err error
		if misread := runFileFaults[job]; misread != nil {
			err = system.fault(misread)
		} else {
			err = checkSystem(w, system, s.options.Offline)
		}
		switch {
		case err == nil:
			s.checked = append(s.checked, system)
		case s.skips(job, err):
		case isMachineFault(err):
			return err
		default:
			faults = lists.AppendNew(faults, w.grid.Fault(err).Error())
		}
	}
	if len(faults) > 0 {
		return BuildError{fault.Inputf("%s", strings.Join(faults, "\n"))}
	}
	return training.CheckDeployments(w.ctx, trainable(s.checked))
}

// complete does the rest, which may spend money on the datasets' steps, and so stops at the first fault.
// It builds the remaining methods before it prepares any split that is only scored.
func (s *Session) complete() error {
	w := s.workspace
	s.Systems = s.checked
	for _, step := range []func(*workspace, *System) error{buildMethods, finishSystem} {
		var kept []*System
		for _, system := range s.Systems {
			err := step(w, system)
			switch {
			case w.ctx.Err() != nil:
				return context.Cause(w.ctx)
			case err == nil:
				kept = append(kept, system)
			case errors.Is(err, errNoRowsLeft), s.skips(system.Job, err):
			case isMachineFault(err):
				return err
			default:
				return BuildError{w.grid.Fault(err)}
			}
		}
		s.Systems = kept
	}
	return training.CheckDeployments(w.ctx, trainable(s.Systems))
}

// skips reports whether a job is left out because a data file is not at hand, and notes that.
func (s *Session) skips(job *grid.Job, err error) bool {
	if s.withoutData == nil || !files.IsAbsent(err) {
		return false
	}
	s.withoutData[job] = true
	return true
}

func isMachineFault(err error) bool { return fault.EndsRun(err) && !fault.IsInput(err) }

// ModelWarnings returns what is odd about the settings of the session's models.
func (s *Session) ModelWarnings() []string { return s.workspace.env.Models.Warnings() }

// warnings returns what is odd about the config, the systems and their files, the models, and the datasets' steps,
// in that order. With ofWaiting, they also name the splits whose steps await replies.
func (s *Session) warnings(ofWaiting bool) []results.Warning {
	all := lists.AppendNew(nil, results.WarningsOf(results.DataWarning, s.workspace.grid.Warnings...)...)
	for _, system := range s.checked {
		all = lists.AppendNew(all, system.warnings...)
	}
	all = lists.AppendNew(all, results.WarningsOf(results.ModelWarning, s.ModelWarnings()...)...)
	var ofSteps []string
	for _, system := range s.checked {
		for _, rows := range system.usedRows {
			ofSteps = lists.AppendNew(ofSteps, rows.warnings...)
			if ofWaiting && rows.unanswered != nil {
				ofSteps = lists.AppendNew(ofSteps, rows.unanswered.Error())
			}
			if rows == system.scored && rows.emptied {
				ofSteps = lists.AppendNew(ofSteps, fmt.Sprintf("%v: %v, so it has no cells", rows.Split, errNoRowsLeft))
				break // the system was dropped, so its training rows do not matter
			}
		}
	}
	return append(all, results.WarningsOf(results.DataWarning, ofSteps...)...)
}

// SharedUse returns what the steps and the stages asked of each model, and whether
// all those calls had a reply. The session must have been closed.
func (s *Session) SharedUse() (uses []results.ModelUse, answered bool) {
	unanswered := slices.ContainsFunc(s.workspace.shared.Calls, func(call trace.Call) bool { return !call.Answered() })
	return newModelUses(s.options).total(s.workspace), !unanswered
}
