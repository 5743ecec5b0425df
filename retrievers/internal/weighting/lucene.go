package weighting

// Lucene is the default method of bm25s: Lucene's BM25 with exact lengths
// (Kamphuis and others, 2020). Its idf is never negative:
//
//	w · ln(1 + (N − n + ½)/(n + ½)) · x/(x + k₁·B)
func Lucene(k1, b float64) Model {
	return Model{Query: Counted, Scorer: func(term Term, corpus Corpus) Scorer {
		scale := term.Weight * ln(1+odds(term, corpus))
		lengths := pivot{b, corpus.meanLength()}
		return func(count, length float64) float64 {
			return scale * lengths.saturation(k1, count, length)
		}
	}}
}
