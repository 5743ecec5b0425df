// Package tweet turns a post into the plain words that are worth searching for.
package tweet

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// link also finds a link that is glued to the word before it, as in an embedded post.
	link    = regexp.MustCompile(`(?i)(?:https?://|\bwww\.|pic\.(?:twitter|x)\.com/)[!-~]*`)
	retweet = regexp.MustCompile(`^\s*RT\s+@`)

	// byline is the end of an embedded post, as in "— Ada Lane (@alane) May 4, 2019".
	byline = regexp.MustCompile(`\(@\w+\)\s*(\p{L}+) \d{1,2}, (\d{4})\W*$`)

	// tags are a run of hashtags and mentions, as in "#One#Two".
	tags = regexp.MustCompile(`(?:[#@][\p{L}\p{M}\p{N}_]+)+`)
)

// Clean drops a post's links and pictographs, and spells its hashtags and mentions as words.
// Of an embedded post's byline it keeps the author's name, the month and the year.
func Clean(text string) string {
	text = norm.NFKC.String(html.UnescapeString(text))
	text = link.ReplaceAllString(text, " ")
	text = retweet.ReplaceAllString(text, "@")
	text = byline.ReplaceAllString(text, "$1 $2")
	text = tags.ReplaceAllStringFunc(text, words)
	return strings.Map(func(r rune) rune {
		if r != '°' && unicode.In(r, unicode.So, unicode.Variation_Selector) || isSkinTone(r) {
			return ' '
		}
		return r
	}, text)
}

func isSkinTone(r rune) bool { return 0x1F3FB <= r && r <= 0x1F3FF }

// words cuts tags at their marks and underscores, before a capital that begins a word, and between letters and digits.
func words(tags string) string {
	runes := []rune(tags)
	var out strings.Builder
	for i, r := range runes {
		if strings.ContainsRune("#@_", r) {
			out.WriteByte(' ')
			continue
		}
		before := runes[i-1] // the first is a mark
		lowerFollows := i+1 < len(runes) && unicode.IsLower(runes[i+1])
		startsWord := unicode.IsUpper(r) && (unicode.IsLower(before) || unicode.IsUpper(before) && lowerFollows)
		if startsWord || unicode.IsDigit(r) && unicode.IsLetter(before) || unicode.IsLetter(r) && unicode.IsDigit(before) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
	}
	return out.String()
}
