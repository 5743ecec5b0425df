package metrics

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics/internal/numerals"
)

// numberMatch is 1 when the prediction and the reference hold the same set of
// numbers, which may be empty, and 0 when one is changed, missing or invented.
// An empty prediction scores 0. Signs, units and number words are not read.
func numberMatch() Definition {
	return Definition{
		Name: "number-match", Kind: Text,
		Help:     "share of predictions that hold the same numbers as their reference",
		Variants: []Variant{{Name: "numeric", Help: "count only the items whose reference holds a number"}},
		Build: func(r Request) (Metric, error) {
			m := Metric{Signature: "digits:any-script|compare:sets|items:all", Score: bestReference(sameNumbers)}
			if r.Has("numeric") {
				m.Signature = "digits:any-script|compare:sets|items:numeric"
				m.Covers = func(gold answers.Gold) bool { return !slices.ContainsFunc(references(gold), lacksNumbers) }
			}
			return m, nil
		},
	}
}

func lacksNumbers(text string) bool { return len(numerals.Find(text)) == 0 }

func sameNumbers(prediction, reference string) float64 {
	if strings.TrimSpace(prediction) != "" && slices.Equal(numerals.Find(prediction), numerals.Find(reference)) {
		return 1
	}
	return 0
}
