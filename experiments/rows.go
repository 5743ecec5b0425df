package experiments

import (
	"errors"
	"fmt"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/preparation"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

var errNoRowsLeft = errors.New("its steps leave no rows")

// splitRows are the rows of a split as a session has them. They are the file's until prepare is called.
type splitRows struct {
	*splits.Rows
	file    *datasets.Split
	steps   preparation.Chain   // those still to run
	derived []*training.Derived // the fine-tuned models that the steps call

	// What came of the steps.
	warnings   []string
	emptied    bool                   // they dropped every row, so Items are still the file's
	unanswered error                  // some rows await a reply, and are in Items as far as they got
	later      models.MaxCalls        // the most calls that can follow those replies
	record     *results.PreparedSplit // nil unless every row went through them
	changes    []results.PreparedRow
}

type rowsKey struct {
	split *splits.Split
	limit int
}

// readRows returns a split's rows, with its steps checked but not run. A positive limit cuts the file's rows.
func (w *workspace) readRows(split *splits.Split, limit int) (*splitRows, error) {
	file, err := split.Load()
	if err != nil {
		return nil, err
	}
	if file.ScoreOnly != "" {
		return nil, splits.Error{Err: fmt.Errorf("%s: %s", split.File().Name, file.ScoreOnly)}
	}
	if limit <= 0 || limit > len(file.Items) {
		limit = len(file.Items)
	}
	key := rowsKey{split, limit}
	if w.rows[key] != nil {
		return w.rows[key], nil
	}
	rows := &splitRows{file: file}
	if err := rows.buildSteps(w, split); err != nil {
		return nil, splits.Error{Err: fmt.Errorf("%v: %w", split, err)}
	}
	rows.Rows, err = split.Rows(file.Items[:limit])
	if err != nil {
		return nil, err
	}
	w.rows[key] = rows
	return rows, nil
}

func (r *splitRows) buildSteps(w *workspace, split *splits.Split) error {
	// A step's fine-tuned model gets its rows as that of a system on this split would.
	asSystem := &System{Job: &grid.Job{Variant: new(grid.Variant), Split: split}, Labels: r.file.Labels}
	access := newTrainingData(w, asSystem, nil).env.Access
	for _, step := range split.Steps {
		link, err := buildStep(w, step, access, r.file.HasGold)
		if err != nil {
			return fmt.Errorf("step %s: %w", step.Spec.Type, err)
		}
		r.steps = append(r.steps, link)
	}
	r.derived = asSystem.derived
	for _, warning := range asSystem.warnings {
		r.warnings = append(r.warnings, warning.Text)
	}
	return nil
}

func buildStep(w *workspace, step *splits.Step, access ask.Access, hasGold bool) (preparation.Link, error) {
	nameOf := func(d preparation.Definition) string { return d.Name }
	method, _ := suggest.Find("method", step.Spec.Type, w.grid.Registry.Steps, nameOf) // the step was decoded with it
	if err := w.grid.Files.Check(step.Spec); err != nil {
		return preparation.Link{}, err
	}
	if method.ReadsGold && !hasGold {
		return preparation.Link{}, errors.New("it reads gold, which the file lacks: " +
			`confine the step with a key such as splits = ["train", "dev"]`)
	}
	env := preparation.Env{Access: access, Shape: w.grid.Task.Shape, Language: step.Language}
	return method.Link(env, step.Spec)
}

// prepare sends the rows through their steps, unless that has been done.
func (r *splitRows) prepare(w *workspace) error {
	if r.steps == nil {
		return nil
	}
	split, before := r.Split, len(r.Items)
	outcome, err := r.steps.Run(w.ctx, r.Items, func(done int) {
		w.progress(fmt.Sprintf("%v: %d of %d rows prepared", split, done, before))
	})
	if err != nil {
		return splits.Error{Err: fmt.Errorf("%v: %w", split, err)}
	}
	if len(outcome.Items) > 0 {
		rows, err := split.Rows(outcome.Items)
		if err != nil {
			return err
		}
		r.Rows = rows
	}
	r.steps, r.emptied = nil, len(outcome.Items) == 0
	for _, warning := range outcome.Warnings {
		r.warnings = append(r.warnings, fmt.Sprintf("%v: %s", split, warning))
	}
	if outcome.Unanswered != nil {
		r.unanswered, r.later = fmt.Errorf("%v is not prepared yet: %w", split, outcome.Unanswered), outcome.Later
		return nil
	}
	r.record, r.changes = new(folders.CountPrepared(before, outcome.Changes)), outcome.Changes
	r.record.Dataset, r.record.Language, r.record.Split = split.Dataset.Name, split.Dataset.Language, split.Name
	r.record.File = changesFile(split, before)
	return nil
}

// unprepared says why the items are not what the steps make of the file, or returns nil.
func (r *splitRows) unprepared() error {
	if r.emptied {
		return fmt.Errorf("%v: %w", r.Split, errNoRowsLeft)
	}
	return r.unanswered
}

// changesFile names the record of what the steps did to a split's first n rows.
func changesFile(s *splits.Split, n int) string {
	return folders.PreparedFile(slug.Make(s.Dataset.Name+" "+s.Name, "split") + "-" + digest.Of(s.String(), grid.SplitDigest(s), n)[:10])
}

// storePrepared writes what the steps did to each split, and returns the counts.
// Those of an earlier run stay while they still hold.
func storePrepared(w *workspace, folder *folders.Folder, earlier []results.PreparedSplit) ([]results.PreparedSplit, error) {
	var records []results.PreparedSplit
	prepared, changes := map[*splits.Split]bool{}, map[string][]results.PreparedRow{}
	for _, rows := range w.rows {
		if rows.record != nil {
			records = append(records, *rows.record)
			prepared[rows.Split], changes[rows.record.File] = true, rows.changes
		}
	}
	for _, record := range earlier {
		if s := w.grid.Datasets.Split(record.Dataset, record.Split); s != nil && !prepared[s] && record.File == changesFile(s, record.Before) {
			records = append(records, record)
		}
	}
	records = folders.MergePrepared(records) // a split may be scored in part, and learnt from whole
	return records, fault.Fatal(folder.StorePrepared(records, changes))
}
