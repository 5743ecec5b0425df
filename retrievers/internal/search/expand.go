package search

import (
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers/internal/weighting"
)

// Feedback counts the terms of the first documents of a ranking, and lists them in the order of their first occurrence in the corpus.
// It analyses the documents afresh, so the index need not list each one's terms.
func (r *Ranker) Feedback(ranking []answers.Hit, documents []datasets.Document) weighting.Feedback {
	feedback := weighting.Feedback{Scores: make([]float64, len(ranking))}
	for i, hit := range ranking {
		feedback.Scores[i] = hit.Score
	}
	x, postings := r.whole.Index, map[uint32][]weighting.Posting{}
	for i, document := range documents {
		terms, counts := r.whole.analyzer.Terms(document.Text), map[uint32]float64{}
		for _, term := range terms {
			if number, found := x.Lookup(term); found {
				counts[number]++
			}
		}
		for number, count := range counts {
			postings[number] = append(postings[number], weighting.Posting{Document: i, Count: count})
		}
		feedback.Lengths = append(feedback.Lengths, float64(len(terms)))
	}
	for _, number := range slices.Sorted(maps.Keys(postings)) {
		candidate := weighting.Candidate{Term: r.termStatistics(number, 0), Text: x.Term(number), Postings: postings[number]}
		feedback.Candidates = append(feedback.Candidates, candidate)
	}
	return feedback
}

// Expand returns the terms of a text as a rule of feedback weighs and extends them. If that leaves no weight, it returns them as they were.
func (r *Ranker) Expand(text string, feedback weighting.Feedback, rule weighting.Expansion) []weighting.QueryTerm {
	words := r.whole.countWords(text)
	if r.model.Query == weighting.Counted {
		words = counted(words)
	}
	var query []weighting.QueryTerm
	for _, term := range relative(words) {
		_, known := r.whole.Index.Lookup(term.text)
		query = append(query, weighting.QueryTerm{Text: term.text, Weight: term.weight, Unknown: !known})
	}
	expanded := rule.Expand(query, feedback, r.corpus)
	if !slices.ContainsFunc(expanded, func(term weighting.QueryTerm) bool { return term.Weight > 0 }) {
		return query
	}
	return expanded
}

// SearchTerms is Search for terms with weights, which it divides by the largest.
func (r *Ranker) SearchTerms(weighted []weighting.QueryTerm, limit int, among []string) (Result, error) {
	terms := make([]queryTerm, len(weighted))
	for i, term := range weighted {
		terms[i] = queryTerm{text: term.Text, weight: term.Weight}
	}
	q := &query{terms: r.whole.known(relative(terms)), empty: len(terms) == 0, reweighted: true}
	return r.search(q, limit, among)
}
