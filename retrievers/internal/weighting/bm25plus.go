package weighting

// BM25Plus is rank_bm25's BM25Plus:
//
//	w · ln((N + 1)/n) · [δ + (k₁+1)·x/(x + k₁·B)]
//
// Unlike Lv and Zhai's BM25+ (2011) it grants δ at x = 0 too, so δ shifts all
// scores alike.
func BM25Plus(k1, b, delta float64) Model {
	return Model{Query: Counted, PaysAbsent: true, Scorer: func(term Term, corpus Corpus) Scorer {
		scale := term.Weight * ln((corpus.Documents+1)/term.Documents)
		lengths := pivot{b, corpus.meanLength()}
		return func(count, length float64) float64 {
			if count == 0 {
				return scale * delta
			}
			return scale * (delta + float64((k1+1)*lengths.saturation(k1, count, length)))
		}
	}}
}
