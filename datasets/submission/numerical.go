package submission

import (
	"bytes"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

const numericalFormat = "ct25-numerical"

// verdictsLayout is that of the leaderboard of CheckThat! 2025 task 3: an index from 0 and a label.
func verdictsLayout() layout {
	return layout{
		format: numericalFormat, tasks: []datasets.Task{datasets.Verify, datasets.Classify},
		name: func(t *Test) (string, error) {
			language, err := t.languageAmong([]string{"Arabic", "English", "Spanish"})
			return "Task3_Numerical_claims_" + language + ".tsv", err
		},
		write: func(out *bytes.Buffer, _ *Test, predictions []answers.Prediction, _ string) error {
			return writeTable(out, '\t', nil, len(predictions), func(i int) []string {
				return []string{strconv.Itoa(i), predictions[i].Label}
			})
		},
		check: func(r *Report, t *Test, content []byte) {
			rows := r.checkTable(t, content, '\t', nil, 2)
			for i, row := range rows {
				if row.fields[0] != strconv.Itoa(i) {
					r.problem("line %d: the index is %s, and must be %d: rows count from 0, in the test file's order",
						row.line, records.Quote(row.fields[0]), i)
				}
			}
			checkVerdicts(r, t, rows)
		},
	}
}

// localVerdictsLayout is what the same task's scoring script reads.
func localVerdictsLayout() layout {
	header := []string{"claim", "verdict"}
	return layout{
		format: numericalFormat, tasks: []datasets.Task{datasets.Verify, datasets.Classify}, extension: ".csv",
		recognizes: func(name string, content []byte) bool {
			return strings.EqualFold(filepath.Ext(name), ".csv") || bytes.HasPrefix(content, []byte("claim,"))
		},
		write: func(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
			return writeTable(out, ',', header, len(predictions), func(i int) []string {
				return []string{t.Split.Items[i].Input.Text, predictions[i].Label}
			})
		},
		check: func(r *Report, t *Test, content []byte) {
			rows := r.checkTable(t, content, ',', header, 2)
			for i, row := range rows {
				if row.fields[0] != strings.ReplaceAll(t.Split.Items[i].Input.Text, "\r\n", "\n") {
					r.problem("line %d: the claim is not exactly the test file's, "+
						"so the organizers' script drops the row and shifts all later ones", row.line)
				}
			}
			checkVerdicts(r, t, rows)
		},
	}
}

func checkVerdicts(r *Report, t *Test, rows []row) {
	var labels []string
	for _, row := range rows {
		label := row.fields[1]
		labels = append(labels, label)
		if label == "Half True/False" {
			r.warning("line %d: %q is the older name of Conflicting, and a scorer may not know it", row.line, label)
		} else {
			r.checkLabel(t, row.line, label)
		}
	}
	r.warnOfOneLabel(labels)
}
