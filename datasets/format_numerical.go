package datasets

import (
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func numericalFormat() Format {
	return Format{
		Name:  "ct25-numerical",
		Help:  "CheckThat! 2025 task 3 and QuanTemp: numerical claims, each with its article or snippets",
		Tasks: []Task{Verify, Classify},
		Keys:  labelKeys(corpusKeys(false)...),
		Read:  readNumerical,
	}
}

// readNumerical numbers the claims as the official submission does. The id that
// some Arabic records carry is their source's.
func readNumerical(task Task, spec *settings.Spec) (*Split, error) {
	evidences, snippets := records.Named("evidences"), records.Named("top_k_doc")
	return layout{
		text:     records.Named("claim"),
		label:    records.Named("label", "verdict"),
		evidence: records.Named("doc"),
		gold:     records.Named("label_original"),
		labels:   []string{"True", "False", "Conflicting"},
		aliases:  map[string]string{"Half True/False": "Conflicting"},
		more: func(row *records.Row, item *Item) {
			if item.Input.Evidence != nil {
				return
			}
			for _, question := range row.List(row.Get(evidences), "evidences") {
				addEvidence(row, item, row.Within(question, "an element of evidences").Get(snippets))
			}
		},
	}.readWithCorpus(task, spec)
}
