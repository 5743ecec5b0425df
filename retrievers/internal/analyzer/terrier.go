package analyzer

import (
	"strings"
	"unicode"
)

// terrierSplitter returns one of Terrier's tokenisers. English takes runs of
// ASCII letters and digits. UTF takes runs of letters, digits and combining
// marks of the basic plane.
func terrierSplitter(tokenizer string) func(string, func(string)) {
	separates := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	if tokenizer == UTF {
		separates = func(r rune) bool {
			return r > 0xFFFF || !unicode.In(r, unicode.Letter, unicode.Nd, unicode.Mn, unicode.Mc)
		}
	}
	return func(text string, yield func(string)) {
		for token := range strings.FieldsFuncSeq(text, separates) {
			if terrierKeeps(token) {
				yield(lower(token))
			}
		}
	}
}

// terrierKeeps reports whether a token, before lower-casing, has at most 20
// characters, at most 4 digits, and no character more than 3 times in a row.
func terrierKeeps(token string) bool {
	var length, digits, repeats int
	var previous rune
	for _, r := range token {
		length++
		if unicode.IsDigit(r) {
			digits++
		}
		if r != previous {
			previous, repeats = r, 0
		}
		repeats++
		if length > 20 || digits > 4 || repeats > 3 {
			return false
		}
	}
	return true
}
