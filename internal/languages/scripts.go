package languages

import "unicode"

// Unspaced reports a letter of a script that is written without spaces between words.
func Unspaced(r rune) bool {
	return r >= 'ก' && unicode.IsLetter(r) && // none comes before the first Thai letter
		unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
