package submission

import (
	"bytes"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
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

// idColumn returns a name for the items' ids. It is "id", unless the test file's
// column of that name holds something else, by which `score` would pair the rows.
// Row numbers could be taken for that column under any name, so they then get none, and are left out.
func idColumn(test *datasets.Split) (string, error) {
	if test.FileColumns == nil {
		return "id", nil
	}
	file, err := test.FileColumns()
	isTaken := func(c *records.Column) bool { return c.Folded == "id" && !slices.Equal(c.Values, file.IDs) }
	switch {
	case !slices.ContainsFunc(file.Columns, isTaken):
		return "id", err
	case test.Numbered:
		return "", nil
	}
	return "item_id", nil
}

func writeLabels(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	id, err := idColumn(t.Split)
	if err != nil {
		return err
	}
	row := func(first, label string) []string {
		if id == "" {
			return []string{label}
		}
		return []string{first, label}
	}
	return writeTable(out, ',', row(id, "predicted_label"), len(predictions), func(i int) []string {
		return row(t.Split.Items[i].Input.ID, predictions[i].Label)
	})
}

func writeRecords(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	id, err := idColumn(t.Split)
	if err != nil {
		return err
	}
	ranks := slices.ContainsFunc(predictions, func(p answers.Prediction) bool { return len(p.Ranking) > 0 })
	encoder := newEncoder(out)
	for i, p := range predictions {
		record := map[string]any{}
		if id != "" {
			record[id] = t.Split.Items[i].Input.ID
		}
		if p.Text != "" {
			record["prediction"] = p.Text
		}
		if p.Label != "" {
			record["predicted_label"] = p.Label
		}
		if ranks {
			record["predicted_evidence"] = idsOf(p.Ranking)
		}
		if err := encoder.Encode(record); err != nil {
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
