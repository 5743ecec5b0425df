package weighting

// BM25 is Terrier's BM25 (Robertson and others, 1994), given its idf:
//
//	idf · (k₁+1)·x/(x + k₁·B) · (k₃+1)·w/(k₃ + w)
func BM25(idf IDF, k1, b, k3 float64) Model {
	return Model{IDF: idf, Scorer: func(term Term, corpus Corpus) Scorer {
		scale := idf(term, corpus) * (k1 + 1) * dampedWeight(k3, term)
		lengths := pivot{b, corpus.meanLength()}
		return func(count, length float64) float64 {
			return scale * lengths.saturation(k1, count, length)
		}
	}}
}
