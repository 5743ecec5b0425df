package experiments

import (
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/experiments/internal/cells"
	"github.com/claimgrid/claimgrid/internal/inorder"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/stages"
)

// A scorer takes the items of one system to its stored cells.
type scorer struct {
	run     *run
	system  *System
	writers []*cells.Writer      // by cell
	payable func(id string) bool // whether an item may pay for calls
	log     workLog
}

func newScorer(r *run, system *System) *scorer {
	s := &scorer{run: r, system: system, payable: r.options.payable(system.Job)}
	options := cells.Options{
		Metrics: system.metrics, Seed: r.grid.Seed, Resamples: r.grid.Resamples, Folder: r.folder, Ranked: r.grid.Task.OnlyRanks(),
	}
	for _, cell := range system.Job.Cells {
		cell.Labels = system.Labels
		if system.Unprepared == nil {
			cell.Warn(results.WarningsOf(results.ModelWarning, system.cellWarnings...)...)
		}
		s.writers = append(s.writers, cells.NewWriter(cell, len(system.Items), options))
	}
	return s
}

// batch returns the work on n of the system's items, from the first on.
func (s *scorer) batch(first, n int) inorder.Batch[[]cells.Scored] {
	return inorder.Batch[[]cells.Scored]{
		Items: n,
		Work:  func(ctx context.Context, i int) ([]cells.Scored, error) { return s.score(ctx, first+i) },
		Keep:  func(i int, scored []cells.Scored) error { return s.store(first+i, scored) },
	}
}

// score runs item i, and returns its scored record for each cell.
func (s *scorer) score(ctx context.Context, i int) ([]cells.Scored, error) {
	system := s.system
	if !s.payable(system.Items[i].Input.ID) {
		ctx = models.CacheOnly(ctx)
	}
	a, err := system.attempt(stages.ForUser(ctx, system.number), system.methodOf(system.buildOf(i)), i)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	scored := make([]cells.Scored, len(s.writers))
	for k, writer := range s.writers {
		cell := &system.Job.Cells[k]
		item := a.record(cell.Output, system.Labels)
		item.Slice = system.sliceOf(item.ID)
		if system.folds != nil {
			item.Fold = system.folds[i]
		}
		var checks checked
		if a.checks != nil {
			checks = a.checks[k]
			item.Checks, item.Warnings = checks.calls, slices.Concat(item.Warnings, checks.warnings)
		}
		scored[k], err = writer.Score(i, item, checks.Checks)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cell.Name(), err)
		}
	}
	s.run.itemDone(a.calls(), &s.log)
	return scored, nil
}

// store adds item i to each cell, and finishes the cells after the last item.
func (s *scorer) store(i int, scored []cells.Scored) error {
	for k, writer := range s.writers {
		if err := writer.Add(scored[k]); err != nil {
			return err
		}
	}
	if i < len(s.system.Items)-1 {
		return nil
	}
	s.system.release()
	settled := true
	for _, writer := range s.writers {
		cell, err := writer.Finish()
		if err != nil {
			return err
		}
		s.run.cellDone(cell)
		settled = settled && isSettled(cell)
	}
	if settled {
		s.system.work = s.run.options.changes.store(&s.log)
	}
	s.log = workLog{}
	return nil
}

// isSettled reports whether every item of a cell has an answer, or a failure that another try would repeat.
func isSettled(cell results.Cell) bool {
	for status := range cell.Statuses {
		if !models.Status(status).Final() {
			return false
		}
	}
	return cell.Incomplete == ""
}
