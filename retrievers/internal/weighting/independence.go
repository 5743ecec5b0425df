package weighting

import "math"

// DFIZ scores a term by how far its count exceeds E = F·ℓ/T, the count that
// independence predicts, in standard units (Kocabaş, Dinçer and Karaoğlan, 2014):
//
//	w · lg(1 + (x − E)/√E) when x > E
func DFIZ() Model {
	return independence(func(excess, expected float64) float64 { return excess / math.Sqrt(expected) })
}

// DFIC is DFIZ with the chi-squared distance:
//
//	w · lg(1 + (x − E)²/E) when x > E
func DFIC() Model {
	return independence(func(excess, expected float64) float64 { return excess * excess / expected })
}

func independence(distance func(excess, expected float64) float64) Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		return func(count, length float64) float64 {
			expected := term.Occurrences * length / corpus.Tokens
			if count <= expected {
				return 0
			}
			return term.Weight * lg(1+distance(count-expected, expected))
		}
	}}
}
