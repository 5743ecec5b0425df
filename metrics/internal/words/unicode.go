package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/internal/languages"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/metrics/internal/pystr"
)

// Unicode keeps the runs of letters, digits and their marks in any script, in
// form NFKC, and on ASCII text equals ASCII. A script written without spaces is
// cut into clusters: a letter with the vowels and marks that cannot stand alone.
func Unicode(text string) []string {
	text = pystr.Lower(norm.NFKC.String(strings.Map(visible, text)))
	var words []string
	start, previous := -1, ' '
	for i, r := range text {
		if unicode.IsMark(r) {
			continue
		}
		inWord := unicode.IsLetter(r) || unicode.IsNumber(r)
		if start >= 0 && (!inWord || parted(previous, r)) {
			words, start = append(words, text[start:i]), -1
		}
		if start < 0 && inWord {
			start = i
		}
		previous = r
	}
	if start >= 0 {
		words = append(words, text[start:])
	}
	return words
}

// visible drops joiners, soft hyphens, direction marks and variation selectors,
// which change a word's look and not the word. A zero-width space parts words.
func visible(r rune) rune {
	if r >= utf8.RuneSelf && r != '\u200b' && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return -1
	}
	return r
}

// The vowels of Thai and Lao that are letters, and are written before or after their consonant.
const (
	leadingVowels  = "เแโใไເແໂໃໄ"
	trailingVowels = "ะาๅະາ"
)

// parted reports whether a token ends between two letters or digits.
func parted(a, b rune) bool {
	if languages.Unspaced(a) && languages.Unspaced(b) {
		return !strings.ContainsRune(leadingVowels, a) && !strings.ContainsRune(trailingVowels, b)
	}
	return languages.Unspaced(a) || languages.Unspaced(b)
}

// UnspacedShare returns the share of a text's letters that are in scripts written without spaces.
func UnspacedShare(text string) float64 { return letterShare(text, languages.Unspaced) }

// NonASCIIShare returns the share of a text's letters that ASCII throws away.
func NonASCIIShare(text string) float64 {
	return letterShare(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// letterShare returns the share of a text's letters that are chosen, which none of ASCII may be.
func letterShare(text string, chosen func(rune) bool) float64 {
	if utf8.RuneCountInString(text) == len(text) {
		return 0
	}
	var letters, n float64
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
			if chosen(r) {
				n++
			}
		}
	}
	return n / max(letters, 1)
}
