package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/stages"
)

// Train makes the fine-tuned models and soups of the systems now. Otherwise each is made
// by the first call to it that the cache can't answer. An offline session trains nothing.
func (s *Session) Train(ctx context.Context) error {
	if s.options.Offline {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, derived := range trainable(s.Systems) {
		group.Go(func() error {
			if err := derived.Train(ctx); fault.EndsRun(err) { // any other error will fail the items
				return err
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}

func usesDerived(job *grid.Job) bool { return slices.ContainsFunc(job.AllModels(), training.IsDerived) }

// checkTrainings finds, by a plan, the faults of trainings whose rows are still to be paid for.
func (e *Experiment) checkTrainings(ctx context.Context, options RunOptions) error {
	plan, err := e.Choose(usesDerived).Plan(ctx, options.Cache)
	if err != nil {
		return err
	}
	for _, model := range plan.Trainings {
		if model.Hosted && options.Budget != nil {
			return training.BudgetError(model.Name)
		}
	}
	return nil
}

// trainable returns the derived models of those systems whose rows are prepared. A model's key covers its rows.
func trainable(systems []*System) []*training.Derived {
	var derived []*training.Derived
	for _, s := range systems {
		if s.Unprepared == nil {
			derived = append(derived, s.derived...)
		}
	}
	return derived
}

// usedModels describes the derived models that the cells of some systems rest on.
func usedModels(ctx context.Context, systems []*System, options RunOptions) ([]results.DerivedModel, error) {
	var all []results.DerivedModel
	for _, s := range systems {
		if s.unchanged != nil {
			s.trained = s.unchanged.derivedModels(options)
		}
		for _, derived := range trainable([]*System{s}) {
			records, err := derived.Records(ctx)
			if fault.EndsRun(err) || ctx.Err() != nil { // any other error has failed the items
				return nil, cmp.Or(err, context.Cause(ctx))
			}
			s.trained = append(s.trained, records...)
		}
		all = addModelsOf(s.Job, all, s.trained)
	}
	return all, nil
}

// addModelsOf adds the records of a job's models to a list, with the job's cells.
func addModelsOf(job *grid.Job, list, records []results.DerivedModel) []results.DerivedModel {
	for _, record := range records {
		for _, cell := range job.Cells {
			record.Cells = append(record.Cells, cell.ID)
		}
		list = results.AddDerived(list, record)
	}
	return list
}

// ExampleSets returns the distinct sets of examples that the chosen cells' models are trained on. Examples
// that need a model's replies take them from the cache in the given folder: nothing is called or trained.
func (e *Experiment) ExampleSets(ctx context.Context, cache string) (distinct []training.ExampleSet, err error) {
	if err := e.Grid.Permit(true, ""); err != nil {
		return nil, err
	}
	session, err := e.Choose(usesDerived).Open(ctx, RunOptions{Cache: cache, Offline: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	seen := map[string]bool{}
	for _, s := range session.Systems {
		if s.Unprepared != nil {
			return nil, e.Grid.Fault(s.Unprepared)
		}
		for _, derived := range s.derived {
			sets, err := derived.ExampleSets(ctx)
			if err != nil {
				return nil, e.Grid.Fault(fmt.Errorf("the examples of model %q: %w", derived.Name(), err))
			}
			for _, set := range sets {
				if id := digest.Of(set); !seen[id] {
					seen[id] = true
					distinct = append(distinct, set)
				}
			}
		}
	}
	if distinct == nil {
		return nil, e.Grid.Fault(errors.New(`no cell uses a fine-tuned model: declare one with "from" and "train", and name it in a system`))
	}
	return distinct, nil
}

// LocateWeights fills in the folders of the derived models of the run in dir, as far
// as the run's cache has them. A summary does not store those folders.
func LocateWeights(dir string, derived []results.DerivedModel) {
	cache := folders.ReadPlaces(dir).Cache
	for i, model := range derived {
		if model.Folder == "" && cache != "" {
			derived[i].Folder = training.FolderOf(stages.Folder(cache), model.Key)
		}
	}
}
