package analyzer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A wordSplitter is the tokeniser of the language analyser. Bleve's own would
// not do: one drops Thai, and the other cuts Indic words at their vowel signs.
type wordSplitter struct {
	apostrophes bool // whether one between letters is part of the word
	group       rune // the mark between a number's thousands
	normalize   func(string) string
}

func newWordSplitter(lang language) wordSplitter {
	s := wordSplitter{apostrophes: lang.clitics != nil, group: ',', normalize: lang.normalize}
	if lang.decimalComma {
		s.group = '.'
	}
	if s.normalize == nil {
		s.normalize = unchanged
	}
	return s
}

// A class is the part that a character plays in splitting.
type class int

const (
	separator class = iota
	letter
	digit
	unspaced   // a letter of a script in which spaces do not mark off words
	numeral    // ½, ² or Ⅳ, which is a word of its own
	attached   // a combining mark or an invisible joiner
	apostrophe // part of a word between letters
	point      // part of a number between digits
)

func classify(r rune) class {
	switch {
	case 'a' <= r|0x20 && r|0x20 <= 'z':
		return letter
	case r == '\'' || r == '’':
		return apostrophe
	case r == '.' || r == ',' || r == arabicDecimal || r == arabicGroup:
		return point
	case unicode.IsDigit(r):
		return digit
	case r < utf8.RuneSelf:
		return separator
	case unicode.IsLetter(r) && isUnspaced(r):
		return unspaced
	case unicode.IsLetter(r):
		return letter
	case unicode.IsMark(r) || isInvisible(r):
		return attached
	case unicode.IsNumber(r):
		return numeral
	}
	return separator
}

const arabicDecimal, arabicGroup = '٫', '٬'

// isUnspaced includes Hangul, since Korean joins particles to their nouns.
func isUnspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Thai, unicode.Hangul, unicode.Han,
		unicode.Hiragana, unicode.Katakana, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// isInvisible reports whether r changes how a word is drawn but not which it
// is: a soft hyphen, a joiner, a variation selector or an emoji's keycap.
func isInvisible(r rune) bool {
	return r == '\u00ad' || r == '\u200c' || r == '\u200d' || r == '\u2060' || r == '\u20e3' ||
		'\ufe00' <= r && r <= '\ufe0f'
}

func (s wordSplitter) split(text string, yield func(string)) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		first := classify(r)
		if first == letter || first == digit || first == unspaced {
			size += s.continuation(text[size:], first)
		} else if first != numeral {
			text = text[size:]
			continue
		}
		// Spelling out a ligature such as ﷺ can bring in spaces.
		for word := range strings.SplitSeq(s.spell(text[:size]), " ") {
			if word != "" {
				yield(word)
			}
		}
		text = text[size:]
	}
}

// continuation returns how many bytes of text belong to the word before it,
// whose last character so far is of the given class.
func (s wordSplitter) continuation(text string, last class) int {
	for i, r := range text {
		var joins bool
		switch c := classify(r); c {
		case attached:
			joins = true
		case letter, digit, unspaced:
			joins, last = (c == unspaced) == (last == unspaced), c
		case apostrophe:
			joins = s.apostrophes && last == letter && classify(firstRune(text[i+utf8.RuneLen(r):])) == letter
		case point:
			joins = last == digit && classify(firstRune(text[i+utf8.RuneLen(r):])) == digit
		}
		if !joins {
			return i
		}
	}
	return len(text)
}

// spell gives a word its one spelling: NFKC, lower case, ASCII digits, no
// invisible characters, and the language's own normalisation.
func (s wordSplitter) spell(word string) string {
	if isASCII(word) {
		word = strings.ToLower(word)
	} else {
		word = s.normalize(strings.ToLower(norm.NFKC.String(strings.Map(s.plainRune, word))))
	}
	if strings.Contains(word, ".") || strings.Contains(word, ",") {
		return s.plainNumber(word)
	}
	return word
}

func (s wordSplitter) plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r == '’':
		return '\''
	case r == arabicDecimal:
		return '.'
	case r == arabicGroup || isInvisible(r):
		return -1
	case unicode.IsDigit(r):
		// Unicode lays out each script's digits in order, in rows of ten.
		start := r
		for unicode.IsDigit(start - 1) {
			start--
		}
		return '0' + (r-start)%10
	}
	return r
}

// plainNumber drops the marks between thousands, and writes any other mark as
// a point. So 45,000.5 in English and 45.000,5 in German are both 45000.5.
func (s wordSplitter) plainNumber(word string) string {
	var plain strings.Builder
	for i, r := range word {
		switch {
		case r != '.' && r != ',':
			plain.WriteRune(r)
		case r != s.group || word[:i] == "0" || !startsWithThousands(word[i+1:], s.group):
			plain.WriteByte('.')
		}
	}
	return plain.String()
}

// startsWithThousands reports whether text starts with just three digits,
// perhaps after the groups of two that India writes, as in 1,00,000.
func startsWithThousands(text string, group rune) bool {
	for range 8 {
		rest := strings.TrimLeft(text, "0123456789")
		digits := len(text) - len(rest)
		if digits != 2 || firstRune(rest) != group {
			return digits == 3
		}
		text = rest[1:]
	}
	return false
}
