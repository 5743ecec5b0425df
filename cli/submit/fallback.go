package submit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// predictions returns one for each item of the test file, and the ids of those that come from a fallback.
func (s *submitter) predictions(summary *results.Summary, e *entry) (predictions []answers.Prediction, fellBack []string, err error) {
	cell := find(summary, e.chosen)
	switch {
	case cell == nil:
		return nil, nil, errors.New("the config does not run this system on the dataset: name another with --use")
	case cell.Incomplete != "":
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
	part := s.mainPart(cell)
	var unanswered []string
	for _, item := range e.test.Split.Items {
		id := item.Input.ID
		answer, ok := chosen[id]
		if !ok {
			return nil, nil, fmt.Errorf("the run has %d of the test file's %d items, and lacks item %s: "+
				"let no rows or prepare step cut the split %s", len(chosen), len(e.test.Split.Items), id, s.Split)
		}
		if !usable(answer, part) {
			fellBack = append(fellBack, id)
		}
		prediction := answer.Prediction
		switch {
		case usable(answer, part):
		case usable(fallback[id], part):
			prediction = completed(prediction, fallback[id].Prediction)
		case e.lastResort != nil:
			prediction = completed(prediction, *e.lastResort)
		default:
			unanswered = append(unanswered, id)
		}
		predictions = append(predictions, prediction)
	}
	if len(fellBack) == len(predictions) {
		return nil, nil, fmt.Errorf("all %d items failed, so no part of the file would be this system's; item %s: %s",
			len(fellBack), fellBack[0], cause(chosen[fellBack[0]]))
	}
	if unanswered != nil {
		advice := "name a system with --fallback, or an answer with --fallback-answer"
		if e.fallback != nil {
			advice = "the fallback has no prediction for them either; name another, or add --fallback-answer"
		}
		return nil, nil, fmt.Errorf("%d of %d items failed, the first being item %s (%s): %s",
			len(unanswered), len(predictions), unanswered[0], cause(chosen[unanswered[0]]), advice)
	}
	return predictions, fellBack, nil
}

// completed fills in the parts that a prediction lacks. Those that it has are what the run scored, so they stay.
func completed(p, fallback answers.Prediction) answers.Prediction {
	if len(p.Documents) == 0 && (p.Label == "" || p.Label == fallback.Label) {
		p.Documents = fallback.Documents
	}
	if len(p.Questions) == 0 {
		p.Questions = fallback.Questions
	}
	p.Label = cmp.Or(p.Label, fallback.Label)
	if strings.TrimSpace(p.Text) == "" {
		p.Text = fallback.Text
	}
	if len(p.Ranking) == 0 {
		p.Ranking = fallback.Ranking
	}
	return p
}

// cause says why an answer is not usable.
func cause(answer folders.Answer) string {
	if answer.Failed() {
		return answer.Error
	}
	return "the prediction is empty"
}

// answers returns a cell's stored answers by item id. A nil cell has none.
func (s *submitter) answers(cell *results.Cell) (map[string]folders.Answer, error) {
	if cell == nil {
		return nil, nil
	}
	all, err := folders.ReadAnswers(s.Out, cell.ID, true)
	byID := make(map[string]folders.Answer, len(all))
	for _, answer := range all {
		byID[answer.ID] = answer
	}
	return byID, err
}

// failedItems returns the ids of the items for which a cell has no usable answer.
func (s *submitter) failedItems(cell *results.Cell) (ids []string, err error) {
	all, err := s.answers(cell)
	part := s.mainPart(cell)
	for id, answer := range all {
		if !usable(answer, part) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// mainPart returns the task's main part, or the first that a cell's system gives if it never gives that one.
func (s *submitter) mainPart(cell *results.Cell) metrics.Kind {
	main := s.grid.Task.Main()
	for _, job := range s.grid.Jobs {
		if cell == nil || job.Method.Predicts == nil || job.Cells[0].Label() != cell.Label() {
			continue
		}
		if given := job.Method.Predicts(job.Spec); len(given) > 0 && !slices.Contains(given, main) {
			return given[0]
		}
	}
	return main
}

// usable reports whether an answer has its main part.
func usable(answer folders.Answer, main metrics.Kind) bool {
	if answer.Failed() {
		return false
	}
	switch main {
	case metrics.Text:
		return strings.TrimSpace(answer.Prediction.Text) != ""
	case metrics.Label:
		return answer.Prediction.Label != ""
	}
	return true // an empty ranking is an answer: nothing is relevant
}

// parseAnswer reads --fallback-answer as a prediction for a test file.
func (s *submitter) parseAnswer(test *datasets.Split) (*answers.Prediction, error) {
	switch s.grid.Task.Main() {
	case metrics.Text:
		return &answers.Prediction{Text: s.Answer}, nil
	case metrics.Label:
		label, known := test.Label(s.Answer)
		if !known {
			return nil, fmt.Errorf("--fallback-answer: %q is not one of the labels %s", s.Answer, strings.Join(test.Labels, ", "))
		}
		return &answers.Prediction{Label: label}, nil
	}
	if s.Answer != "none" {
		return nil, errors.New(`--fallback-answer: for a ranking it can only be "none"`)
	}
	return &answers.Prediction{}, nil
}
