package metrics

import (
	"slices"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
)

// strictMacroF1 is the measure of CheckThat! 2024 task 5. It is macro-F1,
// except that a right verdict whose evidence shares no id with the gold
// evidence is a false positive (and not a false negative). NOT ENOUGH INFO
// needs no evidence.
func strictMacroF1() Definition {
	d := macro("strict-macro-F1", "macro-F1 in which a right verdict also needs a piece of the gold evidence", "any-gold-id", hasEvidence)
	build := d.Build
	d.Build = func(r Request) (Metric, error) {
		m, err := build(r)
		m.Caveat = lacksEvidence
		return m, err
	}
	return d
}

func hasEvidence(c Case) bool {
	return !needsEvidence(c.Gold.Label) ||
		slices.ContainsFunc(c.Prediction.Ranking, func(h answers.Hit) bool { return c.Gold.Relevance[h.ID] > 0 })
}

func lacksEvidence(c Case) string {
	switch {
	case !needsEvidence(c.Gold.Label):
		return ""
	case len(c.Gold.Relevance) == 0:
		return "the gold names no evidence, so no verdict can count as right"
	case c.Prediction.Label == c.Gold.Label && len(c.Prediction.Ranking) == 0:
		return "the verdict is right but comes with no evidence"
	}
	return ""
}

// needsEvidence is false for the spellings of NOT ENOUGH INFO.
func needsEvidence(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	letters := strings.Join(words, "")
	return letters != "nei" && !strings.HasPrefix(letters, "notenough")
}
