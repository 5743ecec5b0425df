package metrics

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/answers"
)

// strictMacroF1 is the measure of CheckThat! 2024 task 5. It is macro-F1,
// except that a right verdict whose evidence shares no id with the gold
// evidence is a false positive (and not a false negative). NOT ENOUGH INFO
// needs no evidence. Only the evidence that the task's official file has room for counts.
func strictMacroF1() Definition {
	const help = "macro-F1 in which a right verdict also needs a piece of the gold evidence"
	return Definition{Name: "strict-macro-F1", Help: help, Kind: Label, Build: func(r Request) (Metric, error) {
		m := macro(r.Labels, "any-gold-id", func(c Case) bool { return hasEvidence(c, r.Depth) })
		if r.Depth > 0 {
			m.Signature += depthField + strconv.Itoa(r.Depth)
		}
		m.Caveat, m.ReadsEvidence = lacksEvidence, true
		return m, nil
	}}
}

// depthField precedes the official limit in a signature.
const depthField = "|depth:"

func hasEvidence(c Case, depth int) bool {
	isGold := func(h answers.Hit) bool { return c.Gold.Relevance[h.ID] > 0 }
	return !needsEvidence(c.Gold.Label) || slices.ContainsFunc(Submitted(c.Prediction.Ranking, depth), isGold)
}

// Submitted returns the part of a ranking that an official file holds. A depth of zero sets no limit.
func Submitted(ranking []answers.Hit, depth int) []answers.Hit {
	if depth > 0 && len(ranking) > depth {
		return ranking[:depth]
	}
	return ranking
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
