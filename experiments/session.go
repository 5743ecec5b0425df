package experiments

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A Session holds the systems of an experiment's chosen jobs, with the models and stages that they share.
type Session struct {
	Systems []*System

	workspace *workspace
	options   RunOptions
	checked   []*System // Systems, and those that are unchanged or have nothing to run on
}

// A BuildError says why the data or the methods of some cells could not be made ready.
type BuildError struct{ error }

func (e BuildError) Unwrap() error { return e.error }

// Check finds the faults that Run would find before it spends anything. It stores no result.
func (e *Experiment) Check(ctx context.Context, options RunOptions) error {
	s, err := e.openUnpaid(ctx, options)
	if err != nil {
		return err
	}
	return s.Close()
}

// Open does what Run does before its first item: it checks the chosen jobs, prepares their
// rows and builds their methods. The session lasts until it is closed or ctx is cancelled.
func (e *Experiment) Open(ctx context.Context, options RunOptions) (*Session, error) {
	s, err := e.openUnpaid(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := s.payForSteps(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// OpenLongRunning is Open for a process such as a server. It trains the models at once, and a model
// that halts is later tried again. So that memory does not grow with the number of inputs, the
// session keeps only spareStages of the stages that are built after it has opened.
func (e *Experiment) OpenLongRunning(ctx context.Context, options RunOptions, spareStages int) (*Session, error) {
	options.longRunning = true
	s, err := e.Open(ctx, options)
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

// openUnpaid returns a session whose datasets' steps had only the cache to answer them.
func (e *Experiment) openUnpaid(ctx context.Context, options RunOptions) (*Session, error) {
	if err := e.Grid.Permit(options.Offline, options.Cache); err != nil {
		return nil, err
	}
	if err := cache.CheckVersion(options.Cache); err != nil {
		return nil, err
	}
	s := &Session{workspace: newWorkspace(ctx, e.Grid, options), options: options}
	_, err := s.build(nil)
	switch {
	case err != nil:
	case s.hasUnpaidSteps():
		err = e.checkTrainings(ctx, options)
	default:
		err = training.CheckDeployments(s.workspace.ctx, trainable(s.Systems))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// hasUnpaidSteps reports whether the steps of some rows need replies that the session may pay for.
func (s *Session) hasUnpaidSteps() bool {
	for _, rows := range s.workspace.rows {
		if rows.unanswered != nil && !s.options.Offline && grid.StepsMakeCalls(rows.Split) {
			return true
		}
	}
	return false
}

// payForSteps builds the systems again if their steps lacked replies, and lets the steps call their models.
func (s *Session) payForSteps(ctx context.Context) error {
	if !s.hasUnpaidSteps() {
		return nil
	}
	err := s.workspace.close()
	s.workspace = newWorkspace(ctx, s.workspace.grid, s.options)
	s.workspace.paysForSteps = true
	if err == nil {
		_, err = s.build(nil)
	}
	if err != nil {
		return err
	}
	return training.CheckDeployments(s.workspace.ctx, trainable(s.Systems))
}

// Close stops the work in flight and releases the models.
func (s *Session) Close() error { return s.workspace.close() }

// build makes the systems of the chosen jobs. It reports all their faults at once, unless going on
// would cost money. A job whose fault is excused is left out, and returned; excused may be nil.
func (s *Session) build(excused func(error) bool) (leftOut []*grid.Job, err error) {
	w := s.workspace
	s.Systems, s.checked = nil, nil
	runFileFaults := w.grid.RunFileFaults(s.options.Out)
	var faults []string
	for number, job := range w.grid.Chosen {
		system := &System{Job: job, number: number, name: job.Cells[0].Name(), task: &w.grid.Task, stages: w.grid.Files.Stages}
		var err error
		if misread := runFileFaults[job]; misread != nil {
			err = system.fault(misread)
		} else {
			err = buildIfChanged(w, system, s.options.changes)
		}
		switch {
		case w.ctx.Err() != nil:
			return nil, context.Cause(w.ctx)
		case err == nil && system.builds == nil:
			s.checked = append(s.checked, system)
		case err == nil:
			s.checked, s.Systems = append(s.checked, system), append(s.Systems, system)
		case excused != nil && excused(err):
			leftOut = append(leftOut, job)
		case isMachineFault(err):
			return nil, err
		case w.paysForSteps:
			return nil, BuildError{w.grid.Fault(err)}
		default:
			faults = lists.AppendNew(faults, w.grid.Fault(err).Error())
		}
	}
	if len(faults) > 0 {
		return nil, BuildError{fault.Inputf("%s", strings.Join(faults, "\n"))}
	}
	return leftOut, nil
}

// withCells returns the systems that are run and those that are unchanged, in the order of their jobs.
func (s *Session) withCells() []*System {
	return slices.DeleteFunc(slices.Clone(s.checked), func(system *System) bool { return len(system.Items) == 0 && system.unchanged == nil })
}

func isMachineFault(err error) bool { return fault.EndsRun(err) && !fault.IsInput(err) }

// Document returns one document of a corpus. It is an input error if the corpus lacks it.
func (s *Session) Document(ctx context.Context, corpus *datasets.Corpus, id string) (datasets.Document, error) {
	found, err := retrievers.Texts(ctx, s.workspace.env.Env, new(settings.Spec), retrievers.Query{Corpus: corpus}, []answers.Hit{{ID: id}})
	if err != nil {
		return datasets.Document{}, err
	}
	return found[0], nil
}

// ModelWarnings returns what is odd about the settings of the session's models.
func (s *Session) ModelWarnings() []string { return s.workspace.env.Models.Warnings() }

// warnings returns what is odd about the config, the systems and their files, the models, and the datasets' steps,
// in that order. With ofWaiting, they also name the splits whose steps await replies.
func (s *Session) warnings(ofWaiting bool) []results.Warning {
	all := lists.AppendNew(nil, results.WarningsOf(results.DataWarning, s.workspace.grid.Warnings...)...)
	for _, system := range s.checked {
		all = lists.AppendNew(all, system.ownWarnings()...)
	}
	all = lists.AppendNew(all, results.WarningsOf(results.ModelWarning, s.ModelWarnings()...)...)
	var ofSteps []string
	for _, system := range s.checked {
		ofSteps = lists.AppendNew(ofSteps, system.stepWarnings(ofWaiting)...)
	}
	return append(all, results.WarningsOf(results.DataWarning, ofSteps...)...)
}

// SharedUse returns what the steps and the stages asked of each model, and whether
// all those calls had a reply. The session must have been closed.
func (s *Session) SharedUse() (uses []results.ModelUse, answered bool) {
	unanswered := slices.ContainsFunc(s.workspace.shared.Calls, func(call trace.Call) bool { return !call.Answered() })
	return newModelUses(s.options).total(s.workspace), !unanswered
}
