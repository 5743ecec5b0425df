package metrics

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics/internal/words"
)

// The metrics that equal a Python original keep its blind spots, and warn of them.

// InUnspacedScript reports whether a reference is written in a script without
// spaces between words, such as Thai, whose words the official METEOR cannot see.
func InUnspacedScript(gold answers.Gold) bool {
	return isUnspaced(gold.Text) || slices.ContainsFunc(gold.OtherTexts, isUnspaced)
}

func isUnspaced(text string) bool { return words.UnspacedShare(text) >= 1.0/3 }

func unspacedScript(c Case) string {
	if !InUnspacedScript(c.Gold) && !isUnspaced(c.Prediction.Text) {
		return ""
	}
	return "the script has no spaces between words, so whole phrases are compared as one token; use METEOR:unicode or chrF"
}

func lostLetters(c Case) string {
	switch lost := max(words.NonASCIIShare(c.Gold.Text), words.NonASCIIShare(c.Prediction.Text)); {
	case lost >= 0.5:
		return "most of a text is thrown away, because only a-z and 0-9 are seen; add :unicode to the name"
	case lost >= 0.05:
		return "words are cut at their letters outside a-z; add :unicode to the name"
	}
	return ""
}

// orMixedForms extends a caveat, which may be nil, to items that would score
// higher if both texts encoded their accents alike.
func orMixedForms(caveat func(Case) string, score func(Case) float64) func(Case) string {
	return func(c Case) string {
		if caveat != nil {
			if reason := caveat(c); reason != "" {
				return reason
			}
		}
		composed := c
		composed.Gold.Text, composed.Prediction.Text = norm.NFC.String(c.Gold.Text), norm.NFC.String(c.Prediction.Text)
		changed := composed.Gold.Text != c.Gold.Text || composed.Prediction.Text != c.Prediction.Text
		if changed && score(composed) > score(c) {
			return "the score is lowered by how accents are encoded; convert both files to Unicode form NFC"
		}
		return ""
	}
}
