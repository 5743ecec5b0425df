package tfidf

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/internal/languages"
)

// appendWords appends the runs of letters, digits and marks, in lower case. In a
// script that is written without spaces, each letter is a word.
func appendWords(words []string, text string) []string {
	text = strings.ToLower(norm.NFKC.String(text))
	start, alone := -1, false // of the word that is being read
	for i, r := range text {
		if r >= utf8.RuneSelf && unicode.IsMark(r) { // outside a word it starts none, as with an emoji's variation selector
			continue
		}
		inWord, unspaced := unicode.IsLetter(r) || unicode.IsNumber(r), r >= utf8.RuneSelf && languages.Unspaced(r)
		if start >= 0 && (!inWord || unspaced || alone) {
			words, start = append(words, text[start:i]), -1
		}
		if start < 0 && inWord {
			start, alone = i, unspaced
		}
	}
	if start >= 0 {
		words = append(words, text[start:])
	}
	return words
}
