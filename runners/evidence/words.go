package evidence

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/internal/runetable"
)

// A role says what a character is to the words around it.
type role uint8

const (
	betweenWords role = iota
	inWord
	wholeWord
)

var roles = runetable.New(func(r rune) role {
	switch {
	case languages.Unspaced(r) || r == '%' || unicode.Is(unicode.Sc, r):
		return wholeWord
	case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
		return inWord
	}
	return betweenWords
})

// words returns a text's words in small letters. A number keeps its inner
// separators, so that "5" is not found in "3.5". A sign such as % or $ is a
// word, and so is each letter of a script without spaces.
func words(text string) []string {
	const usualBytes = 5 // of a word and its space
	text = strings.ToLower(norm.NFKC.String(text))
	all := make([]string, 0, len(text)/usualBytes)
	start := 0 // of the word that is being read
	for i, r := range text {
		role := roles.At(r)
		if role == inWord || (r == '.' || r == ',') && isBetweenDigits(text, i) {
			continue
		}
		if start < i {
			all = append(all, text[start:i])
		}
		start = i + utf8.RuneLen(r) // ToLower has replaced any invalid byte
		if role == wholeWord {
			all = append(all, text[i:start])
		}
	}
	if start < len(text) {
		all = append(all, text[start:])
	}
	return all
}

// isBetweenDigits reports whether a digit stands on each side of the byte at i.
func isBetweenDigits(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i+1:])
	return unicode.IsDigit(before) && unicode.IsDigit(after)
}
