package weighting

// DFRBM25 is BM25 as derived from divergence from randomness (Amati, 2003).
// Terrier fixes k₁ at 1.2 and k₃ at 1000:
//
//	idf · y/(y + k₁) · (k₃+1)·w/(k₃ + w)
func DFRBM25(idf IDF, c float64) Model {
	const k1, k3 = 1.2, 1000
	return Model{IDF: idf, Scorer: func(term Term, corpus Corpus) Scorer {
		scale := idf(term, corpus) * dampedWeight(k3, term)
		return func(count, length float64) float64 {
			y := normalisation2(c, count, length, corpus)
			return scale * y / (y + k1)
		}
	}}
}
