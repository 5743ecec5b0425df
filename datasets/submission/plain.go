package submission

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/results/folders"
)

// plainLayout is the file of a dataset that has no official one. It holds all that metrics read of an answer.
func plainLayout(shape datasets.Shape) layout {
	l := layout{tasks: []datasets.Task{shape.Task}}
	switch {
	case shape.OnlyRanks():
		l.extension, l.write = ".trec", writeRun
	case shape.Text || shape.Ranking: // in CSV a list has no one form, and a spreadsheet could run a text as a formula
		l.extension, l.write = ".jsonl", writeRecords
	default:
		l.extension, l.write = ".csv", writeLabels
	}
	if shape.Ranking {
		l.evidence = func(p answers.Prediction) []answers.Hit { return p.Ranking }
	}
	return l
}

func writeRun(out *bytes.Buffer, t *Test, predictions []answers.Prediction, run string) error {
	for i, p := range predictions {
		out.Write(folders.RunLines(t.Split.Items[i].Input.ID, p.Ranking, run))
	}
	return nil
}

func writeLabels(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	return writeTable(out, ',', []string{"id", "predicted_label"}, len(predictions), func(i int) []string {
		return []string{t.Split.Items[i].Input.ID, predictions[i].Label}
	})
}

func writeRecords(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	type record struct {
		ID       string   `json:"id"`
		Text     string   `json:"prediction,omitempty"`
		Label    string   `json:"predicted_label,omitempty"`
		Evidence []string `json:"predicted_evidence,omitzero"`
	}
	ranks := slices.ContainsFunc(predictions, func(p answers.Prediction) bool { return len(p.Ranking) > 0 })
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, p := range predictions {
		r := record{ID: t.Split.Items[i].Input.ID, Text: p.Text, Label: p.Label}
		if ranks {
			r.Evidence = idsOf(p.Ranking)
		}
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func idsOf(ranking []answers.Hit) []string {
	ids := make([]string, len(ranking))
	for i, hit := range ranking {
		ids[i] = hit.ID
	}
	return ids
}
