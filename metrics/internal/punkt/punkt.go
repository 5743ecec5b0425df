// Package punkt finds sentence boundaries by the method of Kiss and Strunk
// (2006) with the English parameters, and puts them where NLTK does.
package punkt

import (
	"strings"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/metrics/internal/pystr"
)

// Rules selects a release of NLTK. The zero value is 3.9.1.
type Rules struct {
	// NLTK310 treats curly quotes and guillemets like straight quotes.
	NLTK310 bool
}

const curlyQuotes = "‘’“”«»"

// endsWord reports whether r is punctuation that cannot be inside a word.
func (rules Rules) endsWord(r rune) bool {
	return strings.ContainsRune(`?!()[]{}"';:*@`, r) || rules.NLTK310 && strings.ContainsRune(curlyQuotes, r)
}

// closes reports whether r may belong to the sentence whose final mark it follows.
func (rules Rules) closes(r rune) bool {
	return strings.ContainsRune(`"')]}`, r) || rules.NLTK310 && strings.ContainsRune(curlyQuotes, r)
}

// Sentences splits a text. Only white space is left out.
func (rules Rules) Sentences(text string) []string {
	text = strings.TrimRightFunc(text, pystr.IsSpace)
	var ends []candidate
	for _, c := range rules.candidates(text) {
		if rules.holdsBoundary(text[c.word:c.context]) {
			ends = append(ends, c)
		}
	}
	var sentences []string
	start := 0
	for i, c := range ends {
		limit := len(text)
		if i+1 < len(ends) {
			limit = ends[i+1].mark + 1
		}
		end, next := c.mark+1, c.next
		if n := rules.closers(text[next:limit]); n > 0 {
			end = next + n
			next = limit - len(strings.TrimLeftFunc(text[end:limit], pystr.IsSpace))
		}
		if start < end {
			sentences = append(sentences, text[start:end])
		}
		start = next
	}
	if start < len(text) {
		sentences = append(sentences, text[start:])
	}
	return sentences
}

// closers returns the length of the closing quotes and brackets with which a
// sentence starts, if they stand apart from it and so belong to the one before.
func (rules Rules) closers(sentence string) int {
	rest := strings.TrimLeftFunc(sentence, rules.closes)
	if r, _ := utf8.DecodeRuneInString(rest); rest == "" || pystr.IsSpace(r) || strings.HasPrefix(rest, "--") {
		return len(sentence) - len(rest)
	}
	return 0
}

// A candidate is a mark that may end a sentence. Its fields are byte offsets.
type candidate struct {
	word    int // where the mark's word starts
	mark    int
	next    int // where the next sentence would start
	context int // the end of the word or punctuation that follows
}

// candidates finds the marks that white space or punctuation follows. Of those
// in one word only the last counts, and one that starts the word.
func (rules Rules) candidates(text string) []candidate {
	var found []candidate
	word := 0
	for i := range len(text) {
		switch text[i] {
		case ' ', '\t', '\n', '\v', '\f', '\r':
			if i > 0 {
				word = i + 1
			}
		case '.', '?', '!':
			c := candidate{word: word, mark: i, next: i + 1}
			switch r, size := utf8.DecodeRuneInString(text[i+1:]); {
			case rules.endsWord(r):
				c.context = c.next + size
			case pystr.IsSpace(r):
				rest := strings.TrimLeftFunc(text[i+1:], pystr.IsSpace)
				c.next, c.context = len(text)-len(rest), len(text)
				if n := strings.IndexFunc(rest, pystr.IsSpace); n >= 0 {
					c.context = c.next + n
				}
			default:
				continue
			}
			if last := len(found) - 1; last >= 0 && found[last].mark > word {
				found = found[:last]
			}
			found = append(found, c)
		}
	}
	return found
}

// holdsBoundary reports whether a sentence ends after any token but the last.
func (rules Rules) holdsBoundary(context string) bool {
	tokens := rules.tokens(context)
	for i := 1; i < len(tokens); i++ {
		if english().endsSentence(tokens[i-1], tokens[i]) {
			return true
		}
	}
	return false
}
