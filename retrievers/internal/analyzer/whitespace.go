package analyzer

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	locale "golang.org/x/text/language"
)

func splitFields(text string, yield func(string)) {
	for field := range strings.FieldsSeq(text) {
		yield(lower(field))
	}
}

// lower applies Unicode's full mapping, as Python and Java do, in which a
// final Σ becomes ς.
func lower(word string) string {
	if strings.ContainsAny(word, "Σİ") {
		return cases.Lower(locale.Und).String(word)
	}
	return strings.ToLower(word)
}

func isASCII(word string) bool {
	for i := range len(word) {
		if word[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
