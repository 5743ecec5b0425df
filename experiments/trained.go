package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
)

// derivedModels lists the derived models of the passes, with their cells.
func derivedModels(ctx context.Context, passes []*pass, list func(*training.Derived, context.Context) ([]results.DerivedModel, error)) ([]results.DerivedModel, error) {
	var all []results.DerivedModel
	for _, p := range passes {
		for _, derived := range p.derived {
			records, err := list(derived, ctx)
			if fault.EndsRun(err) || ctx.Err() != nil { // any other error has failed the items
				return nil, cmp.Or(err, context.Cause(ctx))
			}
			for _, record := range records {
				for _, cell := range p.cells {
					record.Cells = append(record.Cells, cell.ID)
				}
				all = mergeDerived(all, record)
			}
		}
	}
	return all, nil
}

// checkDeployments refuses models of the passes that would answer as one.
func checkDeployments(ctx context.Context, passes []*pass) error {
	var derived []*training.Derived
	for _, p := range passes {
		if !p.draft && p.unready == nil { // a model's key covers its rows
			derived = append(derived, p.derived...)
		}
	}
	return training.CheckDeployments(ctx, derived)
}

func sameModel(record results.DerivedModel) func(results.DerivedModel) bool {
	return func(m results.DerivedModel) bool {
		return m.Key == record.Key && m.Deployment == record.Deployment && (m.Key != "" || m.Label() == record.Label())
	}
}

// mergeDerived adds a record to a list that has each model once.
func mergeDerived(list []results.DerivedModel, record results.DerivedModel) []results.DerivedModel {
	i := slices.IndexFunc(list, sameModel(record))
	if i < 0 {
		return append(list, record)
	}
	list[i].Outcome = cmp.Or(list[i].Outcome, record.Outcome)
	for _, id := range record.Cells {
		list[i].Cells = lists.AppendNew(list[i].Cells, id)
	}
	return list
}

// withEarlier adds to a summary what an earlier one knew: the models of cells
// that were kept, and the outcome of those that the cache no longer holds.
func (r *run) withEarlier(summary, earlier *results.Summary) {
	var records []results.DerivedModel
	if repeat := r.Experiment.options.Repeat; repeat != nil {
		records = repeat.Summary.Derived
	}
	if earlier != nil {
		records = slices.Concat(records, earlier.Derived)
	}
	for _, record := range records {
		record.Cells = slices.DeleteFunc(slices.Clone(record.Cells), func(id string) bool {
			_, ran := r.cells[id]
			return ran || !slices.ContainsFunc(summary.Cells, func(cell results.Cell) bool { return cell.ID == id })
		})
		if len(record.Cells) > 0 || slices.ContainsFunc(summary.Derived, sameModel(record)) {
			summary.Derived = mergeDerived(summary.Derived, record)
		}
	}
}

// Syllabi returns the distinct sets of examples that the chosen cells' models
// are taught. Examples that need a model's replies take them from the cache in
// the given folder: nothing is called or trained.
func (e *Experiment) Syllabi(ctx context.Context, cache string) (distinct []training.Syllabus, err error) {
	if err := e.permit(RunOptions{Offline: true}); err != nil {
		return nil, err
	}
	w := e.newWorkspace(ctx, RunOptions{Cache: cache, Offline: true})
	defer func() { err = errors.Join(err, w.close()) }()
	passes, err := e.prepare(w)
	if err != nil {
		return nil, err
	}
	if passes, err = e.complete(w, slices.DeleteFunc(passes, func(p *pass) bool { return p.derived == nil })); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, p := range passes {
		if p.unready != nil {
			return nil, e.inputError(p.unready)
		}
		for _, derived := range p.derived {
			syllabi, err := derived.Syllabi(ctx)
			if err != nil {
				return nil, e.inputError(fmt.Errorf("the examples of model %q: %w", derived.Name(), err))
			}
			for _, s := range syllabi {
				if id := hash(s); !seen[id] {
					seen[id], distinct = true, append(distinct, s)
				}
			}
		}
	}
	if distinct == nil {
		return nil, e.inputError(errors.New(`no cell uses a fine-tuned model: declare one with "from" and "train", and name it in a system`))
	}
	return distinct, nil
}
