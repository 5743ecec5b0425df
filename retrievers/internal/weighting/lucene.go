package weighting

import "math/bits"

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

// RoundedLucene is Lucene with ℓ as a Lucene index stores it: of what
// exceeds 24, only the four highest bits are kept. ℓ̄ stays exact.
func RoundedLucene(k1, b float64) Model {
	const exact, keptBits = 24, 4
	model := Lucene(k1, b)
	unrounded := model.Scorer
	model.Scorer = func(term Term, corpus Corpus) Scorer {
		score := unrounded(term, corpus)
		return func(count, length float64) float64 {
			if length > exact {
				excess := uint64(length) - exact
				dropped := max(0, bits.Len64(excess)-keptBits)
				length = float64(exact + excess>>dropped<<dropped)
			}
			return score(count, length)
		}
	}
	return model
}
