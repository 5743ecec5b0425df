package metrics

import (
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics/internal/words"
)

// The metrics that equal a Python original keep its blind spots, and warn of them.

// A blindSpot is a kind of text whose words a metric cannot see.
type blindSpot struct {
	hides  func(text string) bool
	reason string // for BlindWarning
}

var (
	unspacedTexts = &blindSpot{
		func(text string) bool { return words.UnspacedShare(text) >= 1.0/3 },
		"it cannot see the words of a script without spaces; go by METEOR:unicode or chrF",
	}
	nonLatinTexts = &blindSpot{
		func(text string) bool { return words.NonASCIIShare(text) >= 0.5 },
		"it sees only a-z and 0-9; go by ROUGE without :ascii",
	}
)

func (b *blindSpot) hidesGold(gold answers.Gold) bool {
	return slices.ContainsFunc(references(gold), b.hides)
}

// hidesEnough reports whether at least one item in twenty is in a blind spot.
func hidesEnough(hidden, n int) bool { return hidden > 0 && 20*hidden >= n }

// InUnspacedScript reports whether enough references to matter are in a script
// without spaces between words, such as Thai, whose words the official METEOR cannot see.
func InUnspacedScript(golds []answers.Gold) bool {
	hidden := 0
	for _, gold := range golds {
		if unspacedTexts.hidesGold(gold) {
			hidden++
		}
	}
	return hidesEnough(hidden, len(golds))
}

// BlindWarning returns the warning for an estimate's Blind on a dataset.
func BlindWarning(metric, dataset, reason string) string {
	return metric + " says little on " + dataset + ": " + reason
}

// DepthWarning returns the warning for an estimate's Depth.
func DepthWarning(depth int) string {
	return fmt.Sprintf("scored on rankings that end at depth %d, short of the cutoff; to score deeper, raise the key depth", depth)
}

// textsOf returns an item's references and its prediction.
func textsOf(c Case) []string { return append(references(c.Gold), c.Prediction.Text) }

func unspacedScript(c Case) string {
	if !slices.ContainsFunc(textsOf(c), unspacedTexts.hides) {
		return ""
	}
	return "the script has no spaces between words, so whole phrases are compared as one token; use METEOR:unicode or chrF"
}

func lostLetters(c Case) string {
	losesSome := func(text string) bool { return words.NonASCIIShare(text) >= 0.05 }
	switch texts := textsOf(c); {
	case !slices.ContainsFunc(texts, losesSome):
		return ""
	case slices.ContainsFunc(texts, nonLatinTexts.hides):
		return "most of a text is thrown away, because only a-z and 0-9 are seen; drop :ascii from the name"
	}
	return "words are cut at their letters outside a-z; drop :ascii from the name"
}

// orMixedForms extends a caveat, which may be nil, to items that would score
// higher if all their texts encoded accents alike.
func orMixedForms(caveat func(Case) string, score func(Case) float64) func(Case) string {
	return func(c Case) string {
		if caveat != nil {
			if reason := caveat(c); reason != "" {
				return reason
			}
		}
		if !slices.ContainsFunc(textsOf(c), func(text string) bool { return !norm.NFC.IsNormalString(text) }) {
			return ""
		}
		texts := references(c.Gold)
		for i, text := range texts {
			texts[i] = norm.NFC.String(text)
		}
		composed := c
		composed.Gold.Text, composed.Gold.OtherTexts = texts[0], texts[1:]
		composed.Prediction.Text = norm.NFC.String(c.Prediction.Text)
		if score(composed) > score(c) {
			return "the score is lowered by how accents are encoded; convert both files to Unicode form NFC"
		}
		return ""
	}
}
