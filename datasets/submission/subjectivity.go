package submission

import (
	"bytes"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// subjectivityLayout is that of CheckThat! 2025 task 1, whose scorer joins rows on their ids.
func subjectivityLayout() layout {
	header := []string{"sentence_id", "label"}
	return layout{
		format: "ct25-subjectivity", tasks: []datasets.Task{datasets.Classify}, extension: ".tsv",
		write: func(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
			return writeTable(out, '\t', header, len(predictions), func(i int) []string {
				return []string{t.Split.Items[i].Input.ID, predictions[i].Label}
			})
		},
		check: func(r *Report, t *Test, content []byte) {
			rows := r.checkTable(t, content, '\t', header, 2)
			r.checkIDs(t, rows)
			var labels []string
			for _, row := range rows {
				label := row.fields[1]
				labels = append(labels, label)
				if label != "OBJ" && label != "SUBJ" { // the scorer refuses any other, even if the gold has it
					r.problem("line %d: the label %s is not exactly OBJ or SUBJ", row.line, records.Quote(label))
				}
			}
			r.warnOfOneLabel(labels)
		},
	}
}
