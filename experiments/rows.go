package experiments

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/folds"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/preparation"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

var errNoRowsLeft = errors.New("its steps leave no rows")

// splitRows are the rows of a split as a run has them: cut to a limit, prepared,
// and dealt into folds.
type splitRows struct {
	*datasets.Split
	split      *split
	folds      []int // of each item, from 1; nil without folds
	documentOf []folds.Document

	// unready says why the items are stand-ins: the steps await replies, or have
	// emptied the split.
	unready error
	emptied bool

	record  *results.PreparedSplit // nil until the steps have run to their end
	changes []results.PreparedRow
}

type rowsKey struct {
	split    *split
	limit    int
	prepared bool
}

// rowsOf returns a split's rows, and notes in the pass what it now rests on. A
// positive limit cuts the file's rows, before any step.
func (e *Experiment) rowsOf(w *workspace, p *pass, s *split, limit int) (*splitRows, error) {
	loaded, err := s.load()
	if err != nil {
		return nil, err
	} else if loaded.ScoreOnly != "" {
		return nil, splitError{fmt.Errorf("%s: %s", s.spec.Source("path").Name, loaded.ScoreOnly)}
	}
	if limit <= 0 || limit > len(loaded.Items) {
		limit = len(loaded.Items)
	}
	key := rowsKey{s, limit, w.live && s.steps != nil}
	if w.rows[key] == nil {
		for _, warning := range loaded.Warnings {
			e.warn("%s", warning)
		}
		rows := &splitRows{Split: new(*loaded), split: s}
		rows.Items = rows.Items[:limit]
		if err := e.applySteps(w, rows); err != nil {
			return nil, splitError{fmt.Errorf("%v: %w", s, err)}
		}
		if err := rows.deal(); err != nil {
			return nil, splitError{fmt.Errorf(`%v: key "folds": %w`, s, err)}
		}
		w.rows[key] = rows
	}
	rows := w.rows[key]
	p.draft, p.unready = p.draft || s.steps != nil && !w.live, cmp.Or(p.unready, rows.unready)
	return rows, nil
}

// applySteps checks the steps of a split and, in a live workspace, runs them.
func (e *Experiment) applySteps(w *workspace, rows *splitRows) error {
	s := rows.split
	chain, err := e.chainOf(w, rows)
	if err != nil || chain == nil || !w.live {
		return err
	}
	outcome, err := chain.Run(w.ctx, rows.Items, func(done int) {
		w.note(fmt.Sprintf("%v: %d of %d rows prepared", s, done, len(rows.Items)))
	})
	if err != nil {
		return err
	}
	for _, warning := range outcome.Warnings {
		e.warn("%v: %s", s, warning)
	}
	if outcome.Unanswered != nil {
		rows.unready = fmt.Errorf("%v is not prepared yet: %w", s, outcome.Unanswered)
		if rows.Items = outcome.Items; !w.planning {
			e.warn("%v", rows.unready)
		}
		return nil
	}

	rows.changes = outcome.Changes
	rows.record = new(folders.CountPrepared(len(rows.Items), outcome.Changes))
	rows.record.Dataset, rows.record.Language, rows.record.Split = s.dataset.name, s.dataset.language, s.name
	rows.record.File = s.changesFile(len(rows.Items))
	if rows.emptied = len(outcome.Items) == 0; rows.emptied {
		rows.unready = fmt.Errorf("%v: %w", s, errNoRowsLeft)
	} else {
		rows.Items = outcome.Items
	}
	return nil
}

func (e *Experiment) chainOf(w *workspace, rows *splitRows) (preparation.Chain, error) {
	var chain preparation.Chain
	for _, step := range rows.split.steps {
		var apply preparation.Step
		err := e.files.check(step.spec)
		if err == nil && step.method.ReadsGold && !rows.HasGold {
			err = errors.New(`it reads gold, which the file lacks: confine the step with a key such as splits = ["train", "dev"]`)
		} else if err == nil {
			apply, err = step.method.Build(preparation.Env{Models: w.env.Models, Task: e.task, Language: step.language}, step.spec)
		}
		if err != nil {
			return nil, fmt.Errorf("step %s: %w", step.method.Name, err)
		}
		chain = append(chain, preparation.Link{Name: step.method.Name, Step: apply})
	}
	return chain, nil
}

// changesFile names the record of what the steps did to the split's first n rows.
func (s *split) changesFile(n int) string {
	return folders.PreparedFile(slug.Make(s.dataset.name+" "+s.name, "split") + "-" + hash(s.String(), s.digest(), n)[:10])
}

// storePrepared writes what the steps did to each split, and returns the counts.
// Those of an earlier run stay while they still hold.
func (e *Experiment) storePrepared(w *workspace, folder *folders.Folder, earlier *results.Summary) ([]results.PreparedSplit, error) {
	var records []results.PreparedSplit
	made, changes := map[*split]bool{}, map[string][]results.PreparedRow{}
	for _, rows := range w.rows {
		if rows.record != nil {
			records, made[rows.split], changes[rows.record.File] = append(records, *rows.record), true, rows.changes
		}
	}
	for _, record := range cmp.Or(earlier, new(results.Summary)).Prepared {
		for _, d := range e.datasets {
			if s := d.split(record.Split); s != nil && !made[s] && record.File == s.changesFile(record.Before) {
				records = append(records, record)
			}
		}
	}
	records = folders.MergePrepared(records) // a split may be evaluated in part, and learnt from whole
	return records, fault.Fatal(folder.StorePrepared(records, changes))
}
