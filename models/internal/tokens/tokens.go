// Package tokens bounds the length of a text without the model's tokenizer.
package tokens

import (
	"sort"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/internal/runetable"
)

// unit is the fraction of a token in which characters are weighed.
const unit = 12

// Estimate returns a count that the tokenizers of current multilingual models
// seldom exceed. Each character weighs what its script costs in the least
// economical of them.
func Estimate(text string) int {
	total, previous := 0, ' '
	for _, r := range text {
		switch {
		case 'a' <= r && r <= 'z': // the commonest case, without a call
			total += unit / 3
		case r == ' ' && previous != ' ':
			total += unit / 4
		default:
			total += int(weights.At(r))
		}
		previous = r
	}
	return (total + unit - 1) / unit
}

var weights = runetable.New(func(r rune) int8 { return int8(weight(r)) })

// weight is that of any character but a to z, and a single space.
func weight(r rune) int {
	switch {
	case 'A' <= r && r <= 'Z':
		return unit * 2 / 3
	case r < utf8.RuneSelf: // digits and punctuation are often a token each
		return unit
	case unicode.Is(unicode.Cyrillic, r):
		return unit * 3 / 4
	case unicode.Is(unicode.Arabic, r), unicode.Is(unicode.Thai, r):
		return unit
	case r < 0x800, unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Devanagari):
		return unit * 3 / 2
	default: // rare scripts and emoji fall back to pieces of bytes
		return unit * utf8.RuneLen(r) * 3 / 4
	}
}

// AtLeast returns a count that tokenizers seldom go under: a token for each word,
// and where words are not spaced, for every 4 Chinese characters or 16 other letters.
// Rules and rows of dots count for nothing, since one token may hold dozens of their characters.
func AtLeast(text string) int {
	count, letters := 0, 0
	endWord := func() { count, letters = count+max(min(letters, 1), letters/perToken), 0 }
	for _, r := range text {
		if 'a' <= r && r <= 'z' { // the commonest case, without a call
			letters++
		} else if n := letterCounts.At(r); n == endsWord {
			endWord()
		} else {
			letters += int(n)
		}
	}
	endWord()
	return count
}

const (
	perToken = 16 // letters
	endsWord = -1
)

// letterCounts holds how many letters a character counts for, or endsWord.
var letterCounts = runetable.New(func(r rune) int8 {
	switch {
	case unicode.IsSpace(r):
		return endsWord
	case unicode.Is(unicode.Han, r):
		return perToken / 4
	case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r):
		return 1
	}
	return 0
})

// AtMost returns a count that no tokenizer exceeds: a token for each byte. Some
// normalise a text first, which can lengthen it, as U+FDFA becomes a whole phrase.
func AtMost(text string) int { return max(len(text), len(norm.NFKC.String(text))) }

// Cut returns the longest start of text whose Estimate is within limit.
func Cut(text string, limit int) string {
	if Estimate(text) <= limit {
		return text
	}
	runes := []rune(text)
	return string(runes[:sort.Search(len(runes), func(i int) bool { return Estimate(string(runes[:i+1])) > limit })])
}
