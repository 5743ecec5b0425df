package submission

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
)

const mostPapers = 5 // for each tweet

// listedID matches an id as Python prints it in a list. Those of the task need no escapes.
const listedID = `\s*(?:'[^'\\]+'|"[^"\\]+")\s*`

var (
	listOfIDs = regexp.MustCompile(`^\[(?:` + listedID + `(?:,` + listedID + `)*)?\]$`)
	idInList  = regexp.MustCompile(listedID)
)

// sourcesLayout is that of CheckThat! 2025 task 4b: for each tweet, a list of papers as Python prints it.
func sourcesLayout() layout {
	header := []string{"post_id", "preds"}
	papers := func(p answers.Prediction) []answers.Hit { return p.Ranking[:min(len(p.Ranking), mostPapers)] }
	return layout{
		format: "ct25-sources", tasks: []datasets.Task{datasets.Retrieve}, evidence: papers,
		name: func(*Test) (string, error) { return "predictions.tsv", nil },
		write: func(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
			return writeTable(out, '\t', header, len(predictions), func(i int) []string {
				var quoted []string
				for _, hit := range papers(predictions[i]) {
					quoted = append(quoted, "'"+hit.ID+"'")
				}
				return []string{t.Split.Items[i].Input.ID, "[" + strings.Join(quoted, ", ") + "]"}
			})
		},
		check: func(r *Report, t *Test, content []byte) {
			rows := r.checkTable(t, content, '\t', header, 2)
			r.checkIDs(t, rows)
			for _, row := range rows {
				if !listOfIDs.MatchString(row.fields[1]) {
					r.problem("line %d: preds must be a list of ids in quotes, as in ['a1', 'b2']", row.line)
				} else if len(idInList.FindAllString(row.fields[1], mostPapers+1)) > mostPapers {
					r.warning("line %d: only the first %d papers count", row.line, mostPapers)
				}
			}
		},
	}
}
