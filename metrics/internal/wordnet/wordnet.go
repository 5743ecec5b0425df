// Package wordnet looks up synonyms in an embedded part of WordNet 3.0: the
// synsets that hold a single lower-case word, and the irregular inflections.
package wordnet

import (
	_ "embed" // for the table
	"iter"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/metrics/internal/packed"
)

// The table is written by ../generate, which gives its layout; its notice is in LICENSE.
//
//go:embed wordnet.txt.gz
var table string

// A part of speech has a letter in the table, and regular inflections as pairs
// of an ending and what replaces it in the base form.
type part struct {
	letter  byte
	endings [][2]string
}

var parts = []part{
	{'n', [][2]string{
		{"s", ""}, {"ses", "s"}, {"xes", "x"}, {"zes", "z"}, {"ches", "ch"}, {"shes", "sh"},
		{"ies", "y"}, {"ves", "f"}, {"men", "man"},
	}},
	{'v', [][2]string{{"s", ""}, {"es", ""}, {"es", "e"}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"}}},
	{'a', [][2]string{{"er", ""}, {"er", "e"}, {"est", ""}, {"est", "e"}}},
	{'r', nil},
}

// An index finds the lines of the table that are filed under a word. The lines
// of one word are chained, which spares a slice for each of 100,000 words.
type index struct {
	text  string
	last  map[string]int32 // into links
	links []link           // links[0] ends every chain
}

type link struct {
	from, to, previous int32
	letter             byte // with which the line begins
}

var load = sync.OnceValue(func() *index {
	text := packed.Text(table)
	lemmas := strings.Count(text, " ")
	x := &index{text: text, last: make(map[string]int32, lemmas*2/3), links: make([]link, 1, lemmas+1)}
	from := 0
	for line := range strings.SplitSeq(text, "\n") {
		for word := range strings.SplitSeq(line[2:], " ") {
			word = strings.ToLower(word)
			x.links = append(x.links, link{int32(from), int32(from + len(line)), x.last[word], line[0]})
			x.last[word] = int32(len(x.links) - 1)
			if line[0] < 'a' { // an irregular form is filed under itself alone
				break
			}
		}
		from += len(line) + 1
	}
	return x
})

// words yields the words on the lines of a chain that have the letter.
func (x *index) words(letter byte, chain int32) iter.Seq[string] {
	return func(yield func(string) bool) {
		for l := x.links[chain]; l.to > 0; l = x.links[l.previous] {
			if l.letter != letter {
				continue
			}
			for word := range strings.SplitSeq(x.text[l.from+2:l.to], " ") {
				if !yield(word) {
					return
				}
			}
		}
	}
}

// bases appends the chains of word, whose own is given, and of the forms of which it may be an inflection.
func (x *index) bases(chains []int32, p part, word string, own int32) []int32 {
	for form := range x.words(p.letter-'a'+'A', own) {
		chains = append(chains, x.last[form])
	}
	if len(chains) > 0 {
		return chains
	}
	chains = append(chains, own)
	for _, ending := range p.endings {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok {
			chains = append(chains, x.last[stem+ending[1]])
		}
	}
	return chains
}

// Synonyms appends the single-word lemmas that share a synset with a base form
// of word, which is in lower case. Lemmas keep their capitals and may repeat.
func Synonyms(lemmas []string, word string) []string {
	x := load()
	own, chains := x.last[word], make([]int32, 0, 8)
	for _, p := range parts {
		for _, chain := range x.bases(chains, p, word, own) {
			for lemma := range x.words(p.letter, chain) {
				if !strings.Contains(lemma, "_") {
					lemmas = append(lemmas, lemma)
				}
			}
		}
	}
	return lemmas
}
