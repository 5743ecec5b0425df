package weighting

import (
	"cmp"
	"slices"
)

// An Expansion is a rule of pseudo-relevance feedback. The formulas use these symbols too:
//
//	u  the term's count in the feedback documents    U  their total length
type Expansion struct {
	// Expand returns the query with new weights and further terms, each term once. A weight may be 0.
	Expand func(query []QueryTerm, feedback Feedback, corpus Corpus) []QueryTerm

	// TiesByHash says that Terrier takes equal terms in the order of a hash table, and not in that of their numbers.
	TiesByHash bool

	// FewestDocuments is the size of the smallest corpus in which the rule can add a term.
	FewestDocuments int
}

// A QueryTerm is a term with its w. Before expansion the largest w is 1, and under the rule Relative a term may come twice.
type QueryTerm struct {
	Text    string
	Weight  float64
	Unknown bool // no document holds it
}

// Feedback is the best documents of a first search, which are taken for relevant.
type Feedback struct {
	Lengths    []float64
	Scores     []float64   // theirs, and then those of any further hits
	Candidates []Candidate // their terms; of two that a rule weighs alike, it takes the earlier
}

// A Candidate is a term of the feedback documents.
type Candidate struct {
	Term
	Text     string
	Postings []Posting
}

// A Posting is a term's count in one of the feedback documents.
type Posting struct {
	Document int
	Count    float64
}

// count is u.
func (c Candidate) count() float64 {
	total := 0.0
	for _, posting := range c.Postings {
		total += posting.Count
	}
	return total
}

// length is U.
func (f Feedback) length() float64 {
	total := 0.0
	for _, length := range f.Lengths {
		total += length
	}
	return total
}

// heaviest sorts terms by weight, and returns at most n of them.
func heaviest(terms []QueryTerm, n int) []QueryTerm {
	slices.SortStableFunc(terms, func(a, b QueryTerm) int { return cmp.Compare(b.Weight, a.Weight) })
	return terms[:min(n, len(terms))]
}

// summed gives each distinct term the sum of its weights, in the order of first mention.
func summed(terms []QueryTerm) []QueryTerm {
	var sums []QueryTerm
	places := map[string]int{}
	for _, term := range terms {
		place, seen := places[term.Text]
		if !seen {
			place, places[term.Text] = len(sums), len(sums)
			sums = append(sums, QueryTerm{Text: term.Text, Unknown: term.Unknown})
		}
		sums[place].Weight += term.Weight
	}
	return sums
}
