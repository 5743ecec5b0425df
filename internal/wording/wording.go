// Package wording compares texts apart from their case and spacing.
package wording

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/internal/runetable"
)

// OneLine replaces each run of white space with one space, and trims the ends.
// A text that needs no change is not copied.
func OneLine(text string) string {
	previous := ' '
	for _, r := range text {
		if r == ' ' && previous == ' ' || (r < ' ' || r >= utf8.RuneSelf) && unicode.IsSpace(r) {
			return strings.Join(strings.Fields(text), " ")
		}
		previous = r
	}
	return strings.TrimSuffix(text, " ")
}

// Loosen returns one form for texts that differ only in case, spacing or the
// composition of their accents.
func Loosen(text string) string { return OneLine(strings.ToLower(norm.NFC.String(text))) }

// Bare keeps only the letters, marks and digits of a text, in lower case. It does not normalize them.
func Bare(text string) string { return strings.Map(bareForms.At, text) }

var bareForms = runetable.New(func(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
		return unicode.ToLower(r)
	}
	return -1
})

// Set sorts a list in place, and returns its distinct members.
func Set[T cmp.Ordered](members []T) []T {
	slices.Sort(members)
	return slices.Compact(members)
}

// Dice returns the Dice coefficient of two results of Set, such as of words or trigrams.
func Dice[T cmp.Ordered](a, b []T) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			shared, i, j = shared+1, i+1, j+1
		case a[i] < b[j]:
			i++
		default:
			j++
		}
	}
	return float64(2*shared) / float64(max(1, len(a)+len(b)))
}
