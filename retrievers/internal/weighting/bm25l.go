package weighting

// BM25L shifts the normalised count z = x/B to spare long documents (Lv and
// Zhai, 2011). As in rank_bm25's source since March 2022, it also scores x = 0:
//
//	w · ln((N + 1)/(n + ½)) · (k₁+1)·(z + δ)/(k₁ + z + δ)
func BM25L(k1, b, delta float64) Model {
	return Model{Query: Counted, PaysAbsent: true, Scorer: func(term Term, corpus Corpus) Scorer {
		scale := term.Weight * ln((corpus.Documents+1)/(term.Documents+0.5)) * (k1 + 1)
		lengths := pivot{b, corpus.meanLength()}
		return func(count, length float64) float64 {
			shifted := count/lengths.at(length) + delta
			if shifted == 0 {
				return 0
			}
			return scale * (shifted / (k1 + shifted))
		}
	}}
}

// ReleasedBM25L is BM25L as released in rank_bm25 0.2.2, which multiplies each
// term's score by x.
func ReleasedBM25L(k1, b, delta float64) Model {
	current := BM25L(k1, b, delta)
	return Model{Query: Counted, Scorer: func(term Term, corpus Corpus) Scorer {
		score := current.Scorer(term, corpus)
		return func(count, length float64) float64 { return count * score(count, length) }
	}}
}
