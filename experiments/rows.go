package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

var errNoRowsLeft = errors.New("its steps leave no rows")

// splitRows are the rows of a split after its steps.
type splitRows struct {
	*splits.Rows
	file    *datasets.Split
	key     stages.Key          // marks the calls of the steps in the shared trace
	derived []*training.Derived // the fine-tuned models that the steps call

	// What came of the steps.
	fault      error // kept so that the steps fail only once
	warnings   []string
	calls      []trace.Call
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

// preparedRows returns a split's rows after its steps. A positive limit cuts the file's rows.
func (w *workspace) preparedRows(split *splits.Split, limit int) (*splitRows, error) {
	file, err := split.Load()
	if err != nil {
		return nil, err
	}
	if limit <= 0 || limit > len(file.Items) {
		limit = len(file.Items)
	}
	key := rowsKey{split, limit}
	rows := w.rows[key]
	if rows == nil {
		rows = &splitRows{file: file, key: stages.NewKey("steps of "+split.String(), limit)}
		rows.Rows, err = split.Rows(file.Items[:limit])
		if err != nil {
			return nil, err
		}
		rows.fault, w.rows[key] = rows.prepare(w), rows
	}
	return rows, rows.fault
}

func (r *splitRows) buildSteps(w *workspace) (preparation.Chain, error) {
	var steps preparation.Chain
	var ofSteps basis
	access := newTrainingData(w, &ofSteps, r.Split, r.file.Labels).env.Access
	for _, step := range r.Split.Steps {
		link, err := buildStep(w, step, access, r.file)
		if err := cmp.Or(err, checkPromptFields(step.Spec, r.Split)); err != nil {
			return nil, fmt.Errorf("step %s: %w", step.Spec.Type, err)
		}
		steps = append(steps, link)
	}
	r.derived = ofSteps.derived
	for _, warning := range ofSteps.warnings {
		r.warnings = append(r.warnings, warning.Text)
	}
	return steps, nil
}

func buildStep(w *workspace, step *splits.Step, access ask.Access, file *datasets.Split) (preparation.Link, error) {
	nameOf := func(d preparation.Definition) string { return d.Name }
	method, _ := suggest.Find("method", step.Spec.Type, w.grid.Registry.Steps, nameOf) // the step was decoded with it
	if err := w.grid.Files.Check(step.Spec); err != nil {
		return preparation.Link{}, err
	}
	if method.ReadsGold && !file.HasGold {
		return preparation.Link{}, errors.New("it reads gold, which the file lacks: " +
			`confine the step with a key such as splits = ["train", "dev"]`)
	}
	env := preparation.Env{Access: access, Shape: w.grid.Task.Shape, Language: step.Language, Labels: file.Labels}
	return method.Link(env, step.Spec)
}

// prepare sends the file's rows through the split's steps.
func (r *splitRows) prepare(w *workspace) error {
	split, before := r.Split, len(r.Items)
	if len(split.Steps) == 0 {
		return nil
	}
	if err := checkHasInputs(split); err != nil {
		return err
	}
	steps, err := r.buildSteps(w)
	if err != nil {
		return splits.Error{Err: fmt.Errorf("%v: %w", split, err)}
	}
	ctx, record := trace.Start(w.ctx)
	if !w.paysForSteps {
		ctx = models.CacheOnly(ctx)
	}
	outcome, err := steps.Run(ctx, r.Items, func(done int) {
		w.progress(fmt.Sprintf("%v: %d of %d rows prepared", split, done, before))
	})
	r.calls = record.Calls
	trace.AddCalls(trace.InStage(w.ctx, string(r.key)), r.calls...)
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
	r.emptied = len(outcome.Items) == 0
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

// toLearnFrom returns some of the rows for a method to learn from. While the steps await replies, each text gets a
// mark of its split. Otherwise a plan would take a model or an index of these rows for that of the unprepared ones.
func (r *splitRows) toLearnFrom(items []datasets.Item) []datasets.Item {
	if r.unanswered == nil {
		return items
	}
	mark := " " + digest.Of(grid.SplitDigest(r.Split))[:6]
	items = slices.Clone(items)
	for i := range items {
		items[i].Input.Text += mark
	}
	return items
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
