// Package submit runs the cells that were chosen on dev on the test split, and
// writes their official files.
//
// A file takes its name only when it is whole: each item has a prediction, the
// file has passed its check, and it reads back as what was predicted.
package submit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/submission"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/slug"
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

	// Execute runs an experiment into Out.
	Execute func(*experiments.Experiment) (*results.Summary, error)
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
}

func (s *submitter) task() datasets.Task { return datasets.Task(s.Summary.Task) }

// Submit returns an outcome for each dataset. One that is blocked does not hold up the others.
func Submit(stored Stored, options Options) ([]Outcome, error) {
	s := &submitter{stored, options}
	entries, err := s.plan()
	if err != nil {
		return nil, err
	}
	var cells []*results.Cell
	for _, e := range entries {
		cells = append(cells, e.chosen)
	}
	summary, err := s.run(cells, nil)
	if err != nil {
		return nil, err
	}
	// A fallback may cost calls, so it runs only where it is needed, and pays only for the items that failed.
	needed := map[*results.Cell][]string{}
	for _, e := range entries {
		if cell := find(summary, e.chosen); e.fallback != nil && cell != nil && cell.Failed > 0 && cell.Incomplete == "" {
			cells = append(cells, e.fallback)
			if needed[e.fallback], err = s.failedItems(cell); err != nil {
				return nil, err
			}
		}
	}
	if len(cells) > len(entries) {
		if summary, err = s.run(cells, needed); err != nil {
			return nil, err
		}
	}

	outcomes := make([]Outcome, len(entries))
	for i, e := range entries {
		o := Outcome{Dataset: e.place.Dataset, System: e.chosen.Label()}
		var predictions []answers.Prediction
		if predictions, o.FellBack, err = s.predictions(summary, e); err == nil {
			o.Files, err = s.write(e, predictions)
		}
		if err != nil {
			o.Blocked = err.Error() + s.leftovers(e)
		}
		outcomes[i] = o
	}
	return outcomes, nil
}

// failedItems returns the ids of the items for which a cell has no usable answer.
func (s *submitter) failedItems(cell *results.Cell) (ids []string, err error) {
	all, err := s.answers(cell)
	for id, a := range all {
		if !s.usable(a) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// run runs the cells. Those that are in needed pay only for the items with those ids.
func (s *submitter) run(cells []*results.Cell, needed map[*results.Cell][]string) (*results.Summary, error) {
	// A system's outputs come from one pass, which is known by the first of them.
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
	experiment, err := s.load(listed)
	if err != nil {
		return nil, err
	}
	for cell, ids := range needed {
		experiment.PayOnlyFor(cell, ids)
	}
	summary, err := s.Execute(experiment)
	several := slices.ContainsFunc(cells, func(cell *results.Cell) bool { return cell.Dataset != cells[0].Dataset })
	if several && errors.As(err, new(experiments.BuildError)) {
		err = fmt.Errorf("%w\nIf some datasets need another system, submit for them apart, with --only and --use", err)
	}
	return summary, err
}

func find(summary *results.Summary, cell *results.Cell) *results.Cell {
	if i := slices.IndexFunc(summary.Cells, func(c results.Cell) bool { return cell != nil && c.Name() == cell.Name() }); i >= 0 {
		return &summary.Cells[i]
	}
	return nil
}

// predictions returns one for each item of the test file, and the ids of those that come from a fallback.
func (s *submitter) predictions(summary *results.Summary, e *entry) (predictions []answers.Prediction, fellBack []string, err error) {
	cell := find(summary, e.chosen)
	if cell == nil {
		return nil, nil, errors.New("the config does not run this system on the dataset: name another with --use")
	} else if cell.Incomplete != "" {
		return nil, nil, fmt.Errorf("%s. No fallback stands in for items that were not tried: run the command again", cell.Incomplete)
	}
	chosen, err := s.answers(cell)
	if err != nil {
		return nil, nil, err
	}
	fallback, err := s.answers(find(summary, e.fallback))
	if err != nil {
		return nil, nil, err
	}
	var unanswered []folders.Answer
	for _, item := range e.test.Split.Items {
		a, ok := chosen[item.Input.ID]
		if !ok {
			return nil, nil, fmt.Errorf("the run has %d of the test file's %d items, and lacks item %s: let no rows or prepare step cut the split %s",
				len(chosen), len(e.test.Split.Items), item.Input.ID, s.Split)
		}
		if !s.usable(a) {
			fellBack = append(fellBack, a.ID)
			other := fallback[a.ID]
			if !s.usable(other) {
				other.Prediction, _ = s.answer(e) // the plan has checked it
				if s.Answer == "" {
					unanswered = append(unanswered, a)
				}
			}
			a.Prediction = completed(a.Prediction, other.Prediction)
		}
		predictions = append(predictions, a.Prediction)
	}
	if len(fellBack) == len(predictions) {
		return nil, nil, fmt.Errorf("all %d items failed, so no part of the file would be this system's; item %s: %s", len(fellBack), fellBack[0], cause(chosen[fellBack[0]]))
	} else if unanswered != nil {
		cure := "name a system with --fallback, or an answer with --fallback-answer"
		if e.fallback != nil {
			cure = "the fallback has no prediction for them either; name another, or add --fallback-answer"
		}
		return nil, nil, fmt.Errorf("%d of %d items failed, the first being item %s (%s): %s", len(unanswered), len(predictions), unanswered[0].ID, cause(unanswered[0]), cure)
	}
	return predictions, fellBack, nil
}

// completed fills in the parts that a prediction lacks. Those that it has are what the run scored, so they stay.
func completed(p, fallback answers.Prediction) answers.Prediction {
	p.Label = cmp.Or(p.Label, fallback.Label)
	if strings.TrimSpace(p.Text) == "" {
		p.Text = fallback.Text
	}
	if len(p.Ranking) == 0 {
		p.Ranking = fallback.Ranking
	}
	return p
}

func cause(a folders.Answer) string {
	if a.Failed() {
		return a.Error
	}
	return "the prediction is empty"
}

func (s *submitter) answers(cell *results.Cell) (map[string]folders.Answer, error) {
	if cell == nil {
		return nil, nil
	}
	all, err := folders.ReadAnswers(s.Out, cell.ID, true)
	byID := make(map[string]folders.Answer, len(all))
	for _, a := range all {
		byID[a.ID] = a
	}
	return byID, err
}

// usable allows an empty ranking, which is an answer: nothing is relevant.
func (s *submitter) usable(a folders.Answer) bool {
	switch {
	case a.Failed():
		return false
	case s.task() == datasets.Normalize:
		return strings.TrimSpace(a.Prediction.Text) != ""
	}
	return s.task() == datasets.Retrieve || a.Prediction.Label != ""
}

// answer reads Answer as a prediction.
func (s *submitter) answer(e *entry) (answers.Prediction, error) {
	switch label, known := e.test.Split.Label(s.Answer); {
	case s.task() == datasets.Normalize:
		return answers.Prediction{Text: s.Answer}, nil
	case s.task() == datasets.Retrieve && s.Answer == "none":
		return answers.Prediction{}, nil
	case s.task() == datasets.Retrieve:
		return answers.Prediction{}, errors.New(`--fallback-answer: for a ranking it can only be "none"`)
	case known:
		return answers.Prediction{Label: label}, nil
	}
	return answers.Prediction{}, fmt.Errorf("--fallback-answer: %q is not one of the labels %s", s.Answer, strings.Join(e.test.Split.Labels, ", "))
}

// write checks the files in a folder of their own, and moves them into place if all pass.
func (s *submitter) write(e *entry, predictions []answers.Prediction) ([]*submission.Report, error) {
	tag := s.Tag
	if tag == "" {
		tag = slug.Make(e.chosen.Label(), "claimgrid")
	}
	files, err := e.test.Files(s.task(), predictions, e.stem(), tag)
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(s.Out, Folder)
	scratch := atomicfile.Partial(folder)
	defer os.RemoveAll(scratch)
	var reports []*submission.Report
	for _, file := range files {
		path := filepath.Join(scratch, file.Name)
		if err := atomicfile.WriteFile(path, file.Content); err != nil {
			return nil, err
		}
		report, err := e.test.Check(path)
		if err != nil {
			return nil, err
		} else if report.Problems != nil {
			return nil, fmt.Errorf("%s fails its check: %s", file.Name, strings.Join(report.Problems, "; "))
		} else if err := e.test.Verify(path, s.task(), predictions); err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for i, report := range reports {
		path := filepath.Join(folder, files[i].Name)
		if err := os.Rename(report.File, path); err != nil {
			return nil, err
		}
		report.File = path
	}
	return reports, nil
}

// leftovers warns of a file that an earlier command wrote, and that could be taken for this one's.
func (s *submitter) leftovers(e *entry) string {
	names, _ := e.test.Names(s.task(), e.stem())
	if path := filepath.Join(s.Out, Folder, names[0]); exists(path) {
		return fmt.Sprintf(". %s is from an earlier command", path)
	}
	return ""
}
