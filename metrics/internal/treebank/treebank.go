// Package treebank splits a sentence into words by the Penn Treebank's
// conventions, with the same result as NLTK's word tokenizer, oddities included.
//
// The text is never rewritten. Each rule marks cuts between characters, and
// later rules see an earlier cut as a space, so their order matters.
package treebank

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/metrics/internal/pystr"
)

// Rules selects a release of NLTK. The zero value is 3.9.1.
type Rules struct {
	// NLTK310 parts an opening single quote from any word, and not only from a
	// single letter, and makes tokens of the long dashes.
	NLTK310 bool
}

// Words appends the tokens of one sentence to words.
func (rules Rules) Words(words []string, text string) []string {
	s := newSentence(text)
	s.openingQuotes()
	s.leadingApostrophes(rules)
	s.finalPeriod()
	s.commas()
	s.ellipses()
	s.isolateEach(func(r rune) bool {
		return isAny(r, ";@#$%&?!") || rules.NLTK310 && '‒' <= r && r <= '―'
	})
	s.trailingApostrophes()
	s.isolateEach(func(r rune) bool { return isAny(r, `*()[]{}<>»”’"`) })
	s.isolatePairs('-')
	if strings.ContainsRune(text, '\'') {
		s.isolatePairs('\'')
		s.clitics("'s", "'S", "'m", "'M", "'d", "'D", "'")
		s.clitics("'ll", "'LL", "'re", "'RE", "'ve", "'VE", "n't", "N'T")
	}
	s.fusedWords()
	return s.tokens(words)
}

// openingQuotes isolates the quotes that begin a quotation. A straight double
// quote does so at the start, and after a space or an opening bracket.
func (s *sentence) openingQuotes() {
	s.isolateEach(func(r rune) bool { return isAny(r, "«“‘„") })
	s.isolateRuns('`', 1)
	s.isolatePairs('`')
	if s.at(0) == '"' {
		s.text[0] = openingQuote
		s.isolate(0, 1)
	}
	for i := 1; i < len(s.text); i++ {
		width := 0
		if s.text[i] == '"' {
			width = 1
		} else if s.has(i, "''") {
			width = 2
		}
		if width == 0 || !s.cut[i] && !isAny(s.text[i-1], " ([{<") {
			continue
		}
		if width == 1 {
			s.text[i] = openingQuote
		} else {
			s.text[i], s.text[i+1] = '`', '`'
		}
		s.isolate(i, i+width)
		i += width // the cut just made does not open another quotation
	}
}

// leadingApostrophes parts an apostrophe from what follows, unless that is a clitic.
func (s *sentence) leadingApostrophes(rules Rules) {
	for i, r := range s.text {
		if r != '\'' || !s.isWord(i+1) {
			continue
		}
		single := !s.isWord(i + 2)
		clitic := single && isAny(pystr.Fold(s.text[i+1]), "mtsdn") ||
			!s.isWord(i+3) && (s.spells(i+1, "re") || s.spells(i+1, "ve") || s.spells(i+1, "ll"))
		if !clitic && (rules.NLTK310 && !s.isWord(i-1) || !rules.NLTK310 && single) {
			s.cut[i+1] = true
		}
	}
}

// finalPeriod isolates the period that ends the sentence, which closing quotes
// and brackets may follow. All other single periods stay in their words.
func (s *sentence) finalPeriod() {
	end := len(s.text)
	for pystr.IsSpace(s.at(end - 1)) {
		end--
	}
	i := end - 1
	for isAny(s.at(i), `])}>"'»”’ `) {
		i--
	}
	if i > 0 && s.text[i] == '.' && s.text[i-1] != '.' {
		s.isolate(i, i+1)
		s.cut[end] = true
	}
}

// commas isolates commas and colons, except before a digit. Of two in a row,
// the second is passed over.
func (s *sentence) commas() {
	for i := 0; i < len(s.text); i++ {
		if (s.text[i] == ',' || s.text[i] == ':') && !unicode.IsDigit(s.at(i+1)) {
			s.isolate(i, i+1)
			i++
		}
	}
}

func (s *sentence) ellipses() { s.isolateRuns('.', 2) }

// trailingApostrophes parts a lone apostrophe from its word when a plain space follows.
func (s *sentence) trailingApostrophes() {
	for i, r := range s.text {
		if r == '\'' && s.at(i-1) != '\'' && (s.cut[i+1] || s.at(i+1) == ' ') {
			s.cut[i] = true
		}
	}
}

// clitics parts each token from the first of the endings that it has.
func (s *sentence) clitics(endings ...string) {
	for end := 2; end <= len(s.text); end++ {
		if !s.breakAt(end) {
			continue
		}
		for _, ending := range endings {
			if i := end - len(ending); i > 0 && s.has(i, ending) && !s.breakAt(i) && s.text[i-1] != '\'' {
				s.cut[i] = true
				break
			}
		}
	}
}

// A fusion is two words written as one. Each of its ends must lie at a word's
// boundary, or else at a token's.
type fusion struct {
	first, second          string
	startsToken, endsToken bool
}

var fusions = []fusion{
	{first: "can", second: "not"},
	{first: "d", second: "'ye"},
	{first: "gim", second: "me"},
	{first: "gon", second: "na"},
	{first: "got", second: "ta"},
	{first: "lem", second: "me"},
	{first: "more", second: "'n"},
	{first: "wan", second: "na", endsToken: true},
	{first: "'t", second: "is", startsToken: true},
	{first: "'t", second: "was", startsToken: true},
}

func (s *sentence) fusedWords() {
	var found []int
	folded := s.folded()
	for _, f := range fusions {
		whole := f.first + f.second
		if !bytes.Contains(folded, []byte(whole)) {
			continue
		}
		found = found[:0]
		for i, r := range s.text {
			if pystr.Fold(r) != rune(whole[0]) || !s.spells(i, whole) {
				continue
			}
			end := i + len(whole)
			if (s.breakAt(i) || !f.startsToken && !s.isWord(i-1)) && (s.breakAt(end) || !f.endsToken && !s.isWord(end)) {
				found = append(found, i)
			}
		}
		for _, i := range found {
			s.isolate(i, i+len(whole))
			s.cut[i+len(f.first)] = true
		}
	}
}

func isAny(r rune, set string) bool { return r > 0 && strings.ContainsRune(set, r) }
