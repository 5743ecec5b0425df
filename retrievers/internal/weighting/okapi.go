package weighting

// Okapi is rank_bm25's BM25Okapi:
//
//	w · I · (k₁+1)·x/(x + k₁·B)
//
// I is ln((N − n + ½)/(n + ½)). Where that is negative, I is ε times its mean
// over the vocabulary, which in a tiny corpus is negative too.
func Okapi(k1, b, epsilon float64) Model {
	idf := func(term Term, corpus Corpus) float64 {
		if plain := LogOdds(term, corpus); plain >= 0 {
			return plain
		}
		return epsilon * corpus.MeanLogOdds
	}
	return Model{Query: Counted, IDF: idf, Scorer: func(term Term, corpus Corpus) Scorer {
		scale := term.Weight * idf(term, corpus) * (k1 + 1)
		lengths := pivot{b, corpus.meanLength()}
		return func(count, length float64) float64 {
			return scale * lengths.saturation(k1, count, length)
		}
	}}
}
