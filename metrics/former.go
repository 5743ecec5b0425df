package metrics

import (
	"regexp"
	"strings"
)

// Results of format 1 were scored by earlier rules, and their signatures show it.

var laterFields = regexp.MustCompile(`(` + regexp.QuoteMeta(failedField) + `)?(` + regexp.QuoteMeta(depthField) + `\d+)?$`)

// FormerSignature returns the signature that a metric had in format 1, when a
// failure was never a false positive and evidence counted at any rank.
func FormerSignature(signature string) string { return laterFields.ReplaceAllString(signature, "") }

// CurrentName returns today's name for a stored score. It differs only for the
// plain ROUGE of format 1, which is now called :ascii.
func CurrentName(name, signature string) string {
	family, _, _ := strings.Cut(name, ":")
	if !strings.HasPrefix(signature, family+"|tok:"+rougeScoreTokens+"|") || FormerName(name) != name {
		return name
	}
	return family + ":" + asciiVariant + name[len(family):]
}

// FormerName undoes CurrentName.
func FormerName(name string) string {
	if !strings.HasPrefix(name, "ROUGE-") {
		return name
	}
	return strings.Replace(name, ":"+asciiVariant, "", 1)
}

// StoredScore finds a metric among an item's scores, which may have it under its former name.
func StoredScore(scores map[string]float64, name string) (score float64, found bool) {
	score, found = scores[name]
	if !found {
		score, found = scores[FormerName(name)]
	}
	return score, found
}
