package experiments

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// A workspace holds what the systems of a session share: models, stages and rows.
type workspace struct {
	grid    *grid.Grid
	env     runners.Env
	trainer *training.Trainer

	ctx      context.Context      // of the shared work
	shared   *trace.Trace         // of the shared work, which belongs to no item
	progress func(message string) // is told how slow work goes

	paysForSteps bool // if not, only the cache answers the datasets' steps

	rows      map[rowsKey]*splitRows
	trainings map[string]*runners.Training
}

// modelOptions returns the options of the model calls of a run.
func modelOptions(g *grid.Grid, options RunOptions) models.Options {
	calls := models.Options{
		Cache: options.Cache, Dir: g.Files.ConfigDir, Notify: options.Notify,
		Offline: options.Offline, Repeated: options.Offline && g.Options.Repeat != nil,
		Sharers: options.Share.Callers, LongLived: options.longRunning, Batches: options.batches,
	}
	if options.Budget != nil {
		calls.Budget = &models.Budget{Limit: *options.Budget, Spent: options.Share.Spent, Committed: options.Share.Committed}
	}
	return calls
}

func newWorkspace(ctx context.Context, g *grid.Grid, options RunOptions) *workspace {
	w := &workspace{grid: g, progress: options.Notify, rows: map[rowsKey]*splitRows{}, trainings: map[string]*runners.Training{}}
	if w.progress == nil {
		w.progress = func(string) {}
	}
	ctx, reporter := stages.WithReporter(ctx, func(message string) { w.progress(message) })
	w.ctx, w.shared = trace.Start(ctx)
	stored := cmp.Or(options.Stages, stages.Folder(options.Cache))
	graph := stages.NewGraph(w.ctx, stored)
	hub := models.NewHub(training.Guard(g.Registry.Providers), modelOptions(g, options))
	w.env = runners.Env{Env: retrievers.NewEnv(g.Registry.Retrievers, graph, hub), Methods: g.Methods}
	w.env.Normalizers = normalizers(g.Registry.Normalizers())
	w.env.Programs.Task = g.Task.Task
	w.trainer = training.NewTrainer(graph, hub, g.Registry.Providers, training.Options{
		Stages: stored, Jobs: filepath.Join(options.Cache, "jobs"), Budgeted: options.Budget != nil, Progress: reporter.Tell,
	})
	return w
}

// close ends the shared work. Only then may its trace be read.
func (w *workspace) close() error { return errors.Join(w.env.Stages.Close(), w.env.Models.Close()) }
