package datasets

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Label returns the member of Labels that text spells, in any case and spacing
// or by one of LabelAliases.
func (s *Split) Label(text string) (label string, ok bool) {
	label, ok = s.Spellings()[FoldLabel(text)]
	return label, ok
}

// Spellings maps each spelling of a label, in the form of FoldLabel, to the member of Labels.
func (s *Split) Spellings() map[string]string {
	spellings := map[string]string{}
	for _, alias := range slices.Sorted(maps.Keys(s.LabelAliases)) {
		spellings[FoldLabel(alias)] = s.LabelAliases[alias]
	}
	for _, label := range s.Labels {
		spellings[FoldLabel(label)] = label
	}
	return spellings
}

// FoldLabel drops case, a final full stop, and the spaces, hyphens and
// underscores between words. It keeps "-1" apart from "1", "1-2" from "12"
// and "A-" from "A".
func FoldLabel(label string) string {
	label = plainNumber(strings.TrimSuffix(strings.TrimSpace(norm.NFKC.String(label)), "."))
	words := strings.TrimRight(label, "-")
	var last rune
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || (r == '-' || r == '_') && unicode.IsLetter(last) {
			return -1
		}
		last = r
		return unicode.ToLower(r)
	}, words) + label[len(words):]
}

// plainNumber turns 1.0 into 1, and so too 1.000e+00, which NumPy writes. It leaves other labels alone.
func plainNumber(label string) string {
	if strings.Contains(label, ".0") || strings.Contains(label, "e+") || strings.Contains(label, "E+") {
		x, err := strconv.ParseFloat(label, 64)
		if err == nil && x == math.Trunc(x) && math.Abs(x) < 1e15 {
			return strconv.Itoa(int(x))
		}
	}
	return label
}
