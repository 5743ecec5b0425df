package submission

import (
	"bytes"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// checkWorthyLayout is that of CheckThat! 2023 task 1, whose scorer pairs rows by position.
func checkWorthyLayout() layout {
	header := []string{"id", "class_label", "run_id"}
	return layout{
		format: "ct23-checkworthy", tasks: []datasets.Task{datasets.Classify}, extension: ".tsv",
		write: func(out *bytes.Buffer, t *Test, predictions []answers.Prediction, run string) error {
			return writeTable(out, '\t', header, len(predictions), func(i int) []string {
				return []string{t.Split.Items[i].Input.ID, predictions[i].Label, run}
			})
		},
		check: func(r *Report, t *Test, content []byte) {
			wanted := header
			// The scorer skips the first line, so any names will do, as long as it is no row.
			first, _, _ := strings.Cut(string(content), "\n")
			if strings.Count(first, "\t") == 2 && !strings.HasPrefix(first, t.Split.Items[0].Input.ID+"\t") {
				wanted = strings.Split(strings.ReplaceAll(strings.TrimSuffix(first, "\r"), `"`, ""), "\t")
			}
			var labels []string
			for i, row := range r.checkTable(t, content, '\t', wanted, 3) {
				if id := t.Split.Items[i].Input.ID; row.fields[0] != id {
					r.problem("line %d: the id is %s, and must be %s: the scorer pairs rows in the test file's order",
						row.line, records.Quote(row.fields[0]), id)
				}
				if strings.TrimSpace(row.fields[2]) == "" {
					r.problem("line %d: the run id is empty", row.line)
				}
				r.checkLabel(t, row.line, row.fields[1])
				labels = append(labels, row.fields[1])
			}
			r.warnOfOneLabel(labels)
		},
	}
}
