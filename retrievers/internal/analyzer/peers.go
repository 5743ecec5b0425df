package analyzer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// splitAsLucene is Lucene's StandardTokenizer, which keeps Unicode's words and emoji, followed
// by its filters for English possessives and for case.
func splitAsLucene(text string, yield func(string)) {
	for field := range strings.FieldsSeq(text) {
		for segments := words.FromString(field); segments.Next(); {
			if word := segments.Value(); strings.ContainsFunc(word, makesLuceneToken) {
				yield(withoutPossessive(strings.ToLower(word)))
			}
		}
	}
}

func withoutPossessive(word string) string {
	for _, possessive := range []string{"'s", "’s", "＇s"} {
		if bare, found := strings.CutSuffix(word, possessive); found {
			return bare
		}
	}
	return word
}

func makesLuceneToken(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Nd, unicode.Nl) || r > unicode.MaxASCII && isEmoji(r)
}

// isEmoji asks the segmenter, which has the table: only a pictograph stays with a joiner before it.
func isEmoji(r rune) bool {
	if unicode.In(r, unicode.Mark, unicode.Cf) {
		return false
	}
	joined := words.FromString("\u200d" + string(r))
	return unicode.Is(unicode.Regional_Indicator, r) || joined.Next() && strings.HasSuffix(joined.Value(), string(r))
}

// splitAsBM25S takes the runs of two or more characters that Python's \w matches.
func splitAsBM25S(text string, yield func(string)) {
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	for word := range strings.FieldsFuncSeq(lower(text), separates) {
		if utf8.RuneCountInString(word) > 1 {
			yield(word)
		}
	}
}
