// Package submit runs the cells that were chosen on dev on the test split, and
// writes their official files.
//
// A file takes its name only when it is whole: each item has a prediction, the
// file has passed its check, and it reads back as what was predicted.
package submit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets/submission"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// Folder is where the files stand in the results folder of the test run.
const Folder = folders.SubmissionFolder

// Options say what to submit.
type Options struct {
	Split string
	Out   string // the results folder of the test run
	Tag   string // the run's name in files that carry one; if empty, the system's

	Only []string // terms that choose the datasets
	Use  []string // terms that name a system, in place of the stored choice

	// A failed item gets the prediction of the system that Fallback names or, failing that, Answer.
	Fallback []string
	Answer   string

	// Execute runs a grid into Out, with the run option PayOnlyFor.
	Execute func(cells *grid.Grid, payOnlyFor map[*grid.Job][]string) (*results.Summary, error)
	Say     func(message string)
}

// An Outcome is what came of one dataset.
type Outcome struct {
	Dataset string `json:"dataset"`
	System  string `json:"system"`

	FellBack []string             `json:"fell_back,omitempty"` // the ids of the failed items
	Files    []*submission.Report `json:"files,omitempty"`
	Blocked  string               `json:"blocked,omitempty"` // why there are none
}

type submitter struct {
	Stored
	Options
	grid *grid.Grid // of the stored config, with the stored cells
}

// Submit returns an outcome for each dataset. One that is blocked does not hold up the others.
func Submit(stored Stored, options Options) ([]Outcome, error) {
	config, err := stored.load(stored.Summary.Cells)
	if err != nil {
		return nil, err
	}
	s := &submitter{stored, options, config}
	entries, err := s.plan()
	if err != nil {
		return nil, err
	}
	summary, err := s.runWithFallbacks(entries)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(entries))
	for i, e := range entries {
		outcomes[i] = s.submit(summary, e)
	}
	return outcomes, nil
}

// submit writes the files of one dataset from the results of the test run.
func (s *submitter) submit(summary *results.Summary, e *entry) Outcome {
	outcome := Outcome{Dataset: e.place.Dataset, System: e.chosen.Label()}
	predictions, fellBack, err := s.predictions(summary, e)
	if err == nil {
		outcome.FellBack = fellBack
		outcome.Files, err = s.write(e, predictions)
	}
	if err != nil {
		outcome.Blocked = err.Error() + s.leftovers(e)
	}
	return outcome
}

// runWithFallbacks runs the chosen cells, and then the fallback wherever items failed.
// A fallback may cost calls, so it pays only for those items.
func (s *submitter) runWithFallbacks(entries []*entry) (*results.Summary, error) {
	var cells []*results.Cell
	for _, e := range entries {
		cells = append(cells, e.chosen)
	}
	summary, err := s.run(cells, nil)
	if err != nil {
		return nil, err
	}
	failed := map[*results.Cell][]string{}
	for _, e := range entries {
		cell := find(summary, e.chosen)
		if e.fallback == nil || cell == nil || cell.Failed == 0 || cell.Incomplete != "" {
			continue
		}
		ids, err := s.failedItems(cell)
		if err != nil {
			return nil, err
		}
		cells = append(cells, e.fallback)
		failed[e.fallback] = ids
	}
	if len(failed) == 0 {
		return summary, nil
	}
	return s.run(cells, failed)
}

// run runs the cells. One that is in payOnlyFor makes model calls only for the items with those ids.
func (s *submitter) run(cells []*results.Cell, payOnlyFor map[*results.Cell][]string) (*results.Summary, error) {
	// All of a system's outputs are made together, so each must be listed.
	var listed []results.Cell
	for _, cell := range cells {
		for _, stored := range s.Summary.Cells {
			if stored.System == cell.System {
				sibling := *cell
				sibling.Output = stored.Output
				listed = append(listed, sibling)
			}
		}
	}
	config, err := s.load(listed)
	if err != nil {
		return nil, err
	}
	byJob := map[*grid.Job][]string{}
	for cell, ids := range payOnlyFor {
		byJob[config.JobOf(*cell)] = ids
	}
	summary, err := s.Execute(config, byJob)
	several := slices.ContainsFunc(cells, func(cell *results.Cell) bool { return cell.Dataset != cells[0].Dataset })
	if several && errors.As(err, new(experiments.BuildError)) {
		err = fmt.Errorf("%w\nIf some datasets need another system, submit for them apart, with --only and --use", err)
	}
	return summary, err
}

// find returns the summary's cell of the same name, or nil.
func find(summary *results.Summary, cell *results.Cell) *results.Cell {
	for i := range summary.Cells {
		if cell != nil && summary.Cells[i].Name() == cell.Name() {
			return &summary.Cells[i]
		}
	}
	return nil
}
