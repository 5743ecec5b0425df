package evidence

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"

	"github.com/claimgrid/claimgrid/internal/wording"
)

var (
	// A line break before a small letter wraps a line, and ends no sentence.
	wrapped = regexp.MustCompile(`([^\r\n])\r?\n[ \t]*(\p{Ll})`)

	// Titles and the like stand before a name, which Unicode's rules take for a new sentence.
	beforeName = strings.Fields(`Mr Mrs Ms Dr Prof Sen Sens Rep Reps Gov Gen Lt Col Sgt Capt Rev Pres Atty St Mt Ft vs v
		Sr Sra Srta Dra Av Mme Hr`)

	// These end a sentence unless a number follows.
	beforeNumber = strings.Fields(`No no Nr Fig fig Art art Vol vol p pp approx ca al Rs
		Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec`)

	initials = regexp.MustCompile(`^(\p{Lu}|(\p{L}{1,2}\.)+\p{L})$`) // J, U.S, e.g
)

// Sentences splits a text by Unicode's rules (UAX #29), which hold for any
// script, but not after initials and common abbreviations. Each run of white
// space becomes one space, and nothing else is lost.
func Sentences(text string) []string {
	var all []string
	var current strings.Builder
	flush := func() {
		if sentence := wording.OneLine(current.String()); sentence != "" {
			all = append(all, sentence)
		}
		current.Reset()
	}
	if strings.Contains(text, "\n") {
		text = wrapped.ReplaceAllString(text, "$1 $2")
	}
	last := ""
	for segments := sentences.FromString(text); segments.Next(); {
		if !runsOn(last, segments.Value()) {
			flush()
		}
		last = segments.Value()
		current.WriteString(last)
	}
	flush()
	return all
}

// runsOn reports whether a segment's final full stop is an abbreviation's.
func runsOn(segment, next string) bool {
	segment, stopped := strings.CutSuffix(strings.TrimRight(segment, " \u00a0"), ".")
	if !stopped {
		return false
	}
	word := segment[len(strings.TrimRightFunc(segment, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' })):]
	opener, _ := utf8.DecodeRuneInString(strings.TrimPrefix(next, "("))
	return slices.Contains(beforeName, word) || initials.MatchString(word) || unicode.IsDigit(opener) && slices.Contains(beforeNumber, word)
}
