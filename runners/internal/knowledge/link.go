package knowledge

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"golang.org/x/text/unicode/norm"
)

// longestMention is the most words that are matched as one alias.
const longestMention = 16

// An alias is kept as the hash of its words, since a graph may have tens of millions.
type alias struct {
	hash   hash
	entity int32
}

// A hash is 64-bit FNV-1a of lower-case words, which can be extended by one more.
type hash uint64

const noWords hash = 14695981039346656037

func (h hash) with(word string) hash {
	const prime = 1099511628211
	for _, r := range word {
		h = (h ^ hash(unicode.ToLower(unicode.ToUpper(r)))) * prime
	}
	return (h ^ ' ') * prime
}

// words yields a text's runs of letters, marks and digits. In a script without
// spaces, each character is a word.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		parts := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
		for run := range strings.FieldsFuncSeq(norm.NFKC.String(text), parts) {
			for run != "" {
				end := strings.IndexFunc(run, unspaced)
				if end < 0 {
					end = len(run)
				} else if end == 0 {
					_, end = utf8.DecodeRuneInString(run)
				}
				if !yield(run[:end]) {
					return
				}
				run = run[end:]
			}
		}
	}
}

func unspaced(r rune) bool {
	return r >= 0xe00 &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

var stopWords = sync.OnceValue(func() analysis.TokenMap {
	list := analysis.NewTokenMap()
	_ = list.LoadBytes(en.EnglishStopWords) // bytes can't fail
	return list
})

// isFiller reports a word that can't make a mention alone. Wikidata has an
// entity for nearly every word, but "WHO" is one and "who" is not.
func isFiller(word string) bool {
	return len(word) == 1 || (len(word) == 2 || stopWords()[strings.ToLower(word)]) && word != strings.ToUpper(word)
}

// link returns the entities that a text mentions, at most limit of them, the
// longest mentions first. From the left, the longest alias at each word wins.
func (g *Graph) link(text string, limit int) []int32 {
	type mention struct {
		entity int32
		length int
	}
	var mentions []mention
	for rest := slices.Collect(words(text)); len(rest) > 0; {
		var longest mention
		h, length, filler, used := noWords, 0, true, 1
		for i, word := range rest[:min(len(rest), longestMention)] {
			h, length, filler = h.with(word), length+utf8.RuneCountInString(word), filler && isFiller(word)
			place, found := slices.BinarySearchFunc(g.aliases, h, func(a alias, h hash) int { return cmp.Compare(a.hash, h) })
			if found && !filler {
				longest, used = mention{g.aliases[place].entity, length}, i+1
			}
		}
		rest = rest[used:]
		if longest.length > 0 {
			mentions = append(mentions, longest)
		}
	}
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(b.length, a.length) })
	var entities []int32
	for _, m := range mentions {
		if len(entities) < limit && !slices.Contains(entities, m.entity) {
			entities = append(entities, m.entity)
		}
	}
	return entities
}

// settleAliases gives an alias that entities share to the one with most triples.
func (g *Graph) settleAliases() {
	slices.SortFunc(g.aliases, func(a, b alias) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Or(cmp.Compare(g.degree(b.entity), g.degree(a.entity)), cmp.Compare(a.entity, b.entity))
	})
	g.aliases = slices.CompactFunc(g.aliases, func(a, b alias) bool { return a.hash == b.hash })
}
