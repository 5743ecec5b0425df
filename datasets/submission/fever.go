package submission

import (
	"bytes"
	"fmt"
	"math"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/metrics"
)

const mostSentences = 5 // that FEVER scores for each claim

func submittedSentences(p answers.Prediction) []answers.Hit {
	return metrics.Submitted(p.Ranking, mostSentences)
}

func feverLayout() layout {
	return layout{
		format: "fever", tasks: []datasets.Task{datasets.Verify}, extension: ".jsonl",
		evidence: submittedSentences, write: writeFever, check: checkFever,
	}
}

func writeFever(out *bytes.Buffer, t *Test, predictions []answers.Prediction, _ string) error {
	type record struct {
		ID       any      `json:"id"`
		Label    string   `json:"predicted_label"`
		Evidence [][2]any `json:"predicted_evidence"` // page and line
	}
	encoder := newEncoder(out)
	for i, p := range predictions {
		r := record{ID: jsonID(t.Split.Items[i].Input.ID), Label: p.Label, Evidence: [][2]any{}}
		for _, hit := range submittedSentences(p) {
			page, line, ok := datasets.CutSentenceID(hit.ID)
			if !ok {
				return fmt.Errorf("the evidence %s of claim %v is not a sentence named PAGE:LINE", records.Quote(hit.ID), r.ID)
			}
			r.Evidence = append(r.Evidence, [2]any{page, line})
		}
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func checkFever(r *Report, t *Test, content []byte) {
	objects := r.objectLines(content)
	r.checkOrder(t, objects, "id")
	var labels []string
	for _, o := range objects {
		var label string
		var evidence [][]any
		if !o.get("predicted_label", &label) || !o.get("predicted_evidence", &evidence) {
			r.problem(`line %d must have "predicted_label" as a text, and "predicted_evidence" as a list of lists`, o.line)
			continue
		}
		labels = append(labels, label)
		r.checkLabel(t, o.line, label)
		for _, parts := range evidence {
			if !isPageAndLine(parts) {
				r.problem("line %d: evidence must be a list of a page in quotes and the number of a line", o.line)
			}
		}
		switch {
		case len(evidence) > mostSentences:
			r.warning("line %d has %d sentences, and only the first %d count", o.line, len(evidence), mostSentences)
		case len(evidence) == 0 && (label == "SUPPORTS" || label == "REFUTES"):
			r.warning("line %d: the verdict has no evidence, so the FEVER score counts it as wrong", o.line)
		}
	}
	r.warnOfOneLabel(labels)
}

func isPageAndLine(parts []any) bool {
	if len(parts) != 2 {
		return false
	}
	page, _ := parts[0].(string)
	line, isNumber := parts[1].(float64)
	return page != "" && isNumber && line >= 0 && line == math.Trunc(line)
}
