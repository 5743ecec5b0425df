package search

import (
	"cmp"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

// Documents and terms often tie for the last place in feedback, and on Vaswani the choice among terms can move MAP by over 0.001.
// This file makes Terrier's choices, for an index that its default indexer built on one thread.

// TerrierTop returns the first n hits of a ranking, with ties in the order of the corpus.
func (r *Ranker) TerrierTop(hits []answers.Hit, n int) []answers.Hit {
	n = min(n, len(hits))
	end := n
	for end < len(hits) && hits[end].Score == hits[n-1].Score {
		end++
	}
	place := func(hit answers.Hit) int {
		document, _ := r.pool.Index.Find(hit.ID)
		return document
	}
	top := slices.Clone(hits[:end])
	slices.SortStableFunc(top, func(a, b answers.Hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Compare(place(a), place(b))
	})
	return top[:n]
}

// A TextSource returns the text of a document of the collection that gives the statistics.
type TextSource func(id string) (string, error)

// TerrierOrder returns the candidates in the order in which Terrier prefers them under a rule, where their weights are equal.
func (r *Ranker) TerrierOrder(candidates []weighting.Candidate, rule weighting.Expansion, texts TextSource) ([]weighting.Candidate, error) {
	type numbered struct {
		*weighting.Candidate
		number uint32
	}
	terms := make([]numbered, len(candidates))
	for i := range candidates {
		ours, _ := r.whole.Index.Lookup(candidates[i].Text)
		number, err := r.whole.terrierNumber(ours, texts)
		if err != nil {
			return nil, err
		}
		terms[i] = numbered{&candidates[i], number}
	}
	slices.SortFunc(terms, func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
	if rule.TiesByHash {
		slices.SortStableFunc(terms, func(a, b numbered) int { return cmp.Compare(a.Postings[0].Document, b.Postings[0].Document) })
		terms = hashOrder(terms, feedbackSlots, func(term numbered) uint32 { return 31 * term.number })
	}
	ordered := make([]weighting.Candidate, len(terms))
	for i, term := range terms {
		ordered[i] = *term.Candidate
	}
	return ordered, nil
}

// terrierNumber returns the number that Terrier gives a term. Both indexes give the next free numbers to the terms that a document
// is the first to hold. Here they take them in the order of its text, and in Terrier in the order of a hash table of all its terms.
func (c *Collection) terrierNumber(term uint32, texts TextSource) (uint32, error) {
	if number, known := c.terrierNumbers.Load(term); known {
		return number.(uint32), nil
	}
	x := c.Index
	document := x.FirstDocument(term)
	text, err := texts(x.ID(document))
	if err != nil {
		return 0, err
	}
	places := map[string]int{}
	for place, held := range hashOrder(distinct(c.analyzer.Terms(text)), documentSlots, textHash) {
		places[held] = place
	}
	first := term
	for first > 0 && x.FirstDocument(first-1) == document {
		first--
	}
	var newTerms []uint32
	for next := first; int(next) < len(x.Documents) && x.FirstDocument(next) == document; next++ {
		newTerms = append(newTerms, next)
	}
	slices.SortStableFunc(newTerms, func(a, b uint32) int { return cmp.Compare(places[x.Term(a)], places[x.Term(b)]) })
	for i, newTerm := range newTerms {
		c.terrierNumbers.Store(newTerm, first+uint32(i))
	}
	return first + uint32(slices.Index(newTerms, term)), nil
}

// distinct drops each term's repeats.
func distinct(terms []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(terms, func(term string) bool {
		repeated := seen[term]
		seen[term] = true
		return repeated
	})
}
