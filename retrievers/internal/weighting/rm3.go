package weighting

import (
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/internal/portable"
)

// A term of a relevance model is in at least rm3Least documents, and in under one of rm3Share.
const rm3Least, rm3Share = 2, 10

// RM3 mixes the query with a relevance model of the feedback documents (Abdul-Jaleel and others, 2004). Each of the two sums to 1:
//
//	λ · w/Σw + (1 − λ) · r/Σr, where r = Σ e^score · x/ℓ over those documents
//
// As in Terrier, the model keeps only its heaviest terms, and a term that comes twice in the query has only its last weight.
func RM3(terms int, lambda float64) Expansion {
	expand := func(query []QueryTerm, feedback Feedback, corpus Corpus) []QueryTerm {
		model := heaviest(relevanceModel(feedback, corpus), terms)
		last := map[string]float64{}
		for _, term := range query {
			last[term.Text] = term.Weight
		}
		mixed, queryTotal, modelTotal := summed(query), totalWeight(query), totalWeight(model)
		for i, term := range mixed {
			mixed[i].Weight = lambda * last[term.Text] / queryTotal
		}
		for _, term := range model {
			mixed = append(mixed, QueryTerm{Text: term.Text, Weight: (1 - lambda) * term.Weight / modelTotal})
		}
		return slices.DeleteFunc(summed(mixed), func(term QueryTerm) bool { return term.Unknown })
	}
	return Expansion{Expand: expand, FewestDocuments: (rm3Least + 1) * rm3Share}
}

// relevanceModel returns the terms whose r is above 0. It rounds where Terrier does, since that decides which terms tie.
func relevanceModel(feedback Feedback, corpus Corpus) []QueryTerm {
	likelihoods := softmax(feedback.Scores)
	var model []QueryTerm
	for _, candidate := range feedback.Candidates {
		if candidate.Documents < rm3Least || candidate.Documents >= math.Floor(corpus.Documents/rm3Share) {
			continue
		}
		var r float32
		for _, posting := range candidate.Postings {
			share := posting.Count / feedback.Lengths[posting.Document]
			r = float32(float64(r) + float64(share*likelihoods[posting.Document]))
		}
		r *= 1 / float32(len(feedback.Lengths))
		if r > 0 {
			model = append(model, QueryTerm{Text: candidate.Text, Weight: float64(r)})
		}
	}
	return model
}

// softmax returns e^score for each of some scores in descending order, as a share of the sum.
func softmax(scores []float64) []float64 {
	shares, total := make([]float64, len(scores)), 0.0
	for i, score := range scores {
		shares[i] = portable.Exp(score - scores[0])
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

func totalWeight(terms []QueryTerm) float64 {
	total := 0.0
	for _, term := range terms {
		total += term.Weight
	}
	return total
}
