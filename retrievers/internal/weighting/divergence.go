package weighting

import "slices"

// Bo1 expands a query with the terms whose counts are least likely under Bose–Einstein statistics (Amati, 2003). With λ = F/N:
//
//	u · lg((1 + λ)/λ) + lg(1 + λ)
func Bo1(terms int) Expansion {
	return divergence(terms, func(count, occurrences, _ float64, corpus Corpus) float64 {
		mean := occurrences / corpus.Documents
		return float64(count*lg((1+mean)/mean)) + lg(1+mean)
	})
}

// KL expands a query with the terms that add most to the divergence of the feedback documents from the corpus (Carpineto
// and others, 2001):
//
//	u/U · lg((u/U) / (F/T)) when u/U > F/T
func KL(terms int) Expansion {
	return divergence(terms, func(count, occurrences, length float64, corpus Corpus) float64 {
		share, expected := count/length, occurrences/corpus.Tokens
		if share <= expected {
			return 0
		}
		return share * lg(share/expected)
	})
}

// divergence is Terrier's parameter-free expansion. It takes the most informative terms, at least as many as the query has.
// Each one's w grows by its information, divided by what the best term would have if it occurred in the feedback documents alone.
// A term that is new to the query has no information unless it is in two of those, or there is only one.
func divergence(terms int, information func(count, occurrences, length float64, corpus Corpus) float64) Expansion {
	return Expansion{TiesByHash: true, Expand: func(query []QueryTerm, feedback Feedback, corpus Corpus) []QueryTerm {
		asked := map[string]bool{}
		for _, term := range query {
			asked[term.Text] = true
		}
		length, needed := feedback.length(), min(2, len(feedback.Lengths))
		candidates := make([]QueryTerm, len(feedback.Candidates))
		var best, bestCount float64
		for i, candidate := range feedback.Candidates {
			candidates[i].Text = candidate.Text
			if asked[candidate.Text] || len(candidate.Postings) >= needed {
				candidates[i].Weight = information(candidate.count(), candidate.Occurrences, length, corpus)
			}
			if candidates[i].Weight > best {
				best, bestCount = candidates[i].Weight, candidate.count()
			}
		}
		if best == 0 {
			return summed(query)
		}
		// Passages from a file are not the corpus's own texts, and can hold a term more often than it does.
		limit := max(best, information(bestCount, bestCount, length, corpus))
		chosen := heaviest(candidates, max(terms, len(query)))
		for i := range chosen {
			chosen[i].Weight /= limit
		}
		return summed(slices.Concat(query, chosen))
	}}
}
