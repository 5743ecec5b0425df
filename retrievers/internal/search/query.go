package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

// A query is a text's terms under a weighting.QueryRule, in summing order.
// It leaves out those that the statistics do not know.
type query struct {
	terms []queryTerm
	empty bool // the text had no terms, known or not

	// reweighted says that the weights come from feedback, so that no other query will have them.
	reweighted bool
}

type queryTerm struct {
	text   string
	number uint32 // in the index that gives the statistics
	weight float64
}

// maxQueryBytes bounds the text of the queries that a collection remembers.
const maxQueryBytes = 8 << 20

// query analyses a text once for all the cells of a grid.
func (c *Collection) query(text string, rule weighting.QueryRule) *query {
	if q, known := c.queries[rule].Load(text); known {
		return q.(*query)
	}
	q := c.analyse(text, rule)
	if c.queryBytes.Add(int64(len(text))) <= maxQueryBytes {
		c.queries[rule].Store(text, q)
	}
	return q
}

func (c *Collection) analyse(text string, rule weighting.QueryRule) *query {
	weigh, words := relative, c.countWords(text)
	if rule == weighting.Counted {
		weigh = counted
	}
	return &query{terms: c.known(weigh(words)), empty: len(words) == 0}
}

// countWords returns a term for each distinct word, in the order of the text,
// with the word's count as its weight.
func (c *Collection) countWords(text string) []queryTerm {
	var terms []queryTerm
	places := map[string]int{}
	c.analyzer.Each(text, func(word, term string) {
		place, seen := places[word]
		if !seen {
			place, places[word] = len(terms), len(terms)
			terms = append(terms, queryTerm{text: term})
		}
		terms[place].weight++
	})
	return terms
}

// relative divides before the vocabulary is consulted, as Terrier does, so a
// repeated unknown word lowers the weights of the others.
func relative(words []queryTerm) []queryTerm {
	terms := mergeNeighbours(words)
	largest := 0.0
	for _, term := range terms {
		largest = max(largest, term.weight)
	}
	for i := range terms {
		terms[i].weight /= largest
	}
	return terms
}

func counted(words []queryTerm) []queryTerm {
	sorted := slices.Clone(words)
	slices.SortFunc(sorted, func(a, b queryTerm) int { return strings.Compare(a.text, b.text) })
	return mergeNeighbours(sorted)
}

func mergeNeighbours(terms []queryTerm) []queryTerm {
	merged := make([]queryTerm, 0, len(terms))
	for _, term := range terms {
		if last := len(merged) - 1; last >= 0 && merged[last].text == term.text {
			merged[last].weight += term.weight
		} else {
			merged = append(merged, term)
		}
	}
	return merged
}

// known keeps the terms that the index holds, and sorts them rarest first.
// Terms that any model scores alike end up side by side, so that documents
// whose scores are equal in exact arithmetic tend to tie in float64 as well.
func (c *Collection) known(terms []queryTerm) []queryTerm {
	x, kept := c.Index, terms[:0]
	for _, term := range terms {
		if number, found := x.Lookup(term.text); found {
			term.number = number
			kept = append(kept, term)
		}
	}
	slices.SortFunc(kept, func(a, b queryTerm) int {
		if order := cmp.Compare(x.Documents[a.number], x.Documents[b.number]); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(b.weight, a.weight),
			cmp.Compare(x.Occurrences[a.number], x.Occurrences[b.number]), strings.Compare(a.text, b.text))
	})
	return kept
}
