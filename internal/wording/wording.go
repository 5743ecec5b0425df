// Package wording compares texts apart from their case and spacing.
package wording

import (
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

// Dice returns the Dice coefficient of two sets, such as of words or trigrams.
func Dice(a, b map[string]bool) float64 {
	shared := 0
	for member := range a {
		if b[member] {
			shared++
		}
	}
	return float64(2*shared) / float64(max(1, len(a)+len(b)))
}
