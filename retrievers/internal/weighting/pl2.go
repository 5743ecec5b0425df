package weighting

import "math"

// PL2 scores a term by how unlikely its normalised count y is under a Poisson
// law of mean λ = F/N (Amati and van Rijsbergen, 2002):
//
//	w/(y + 1) · [y·lg(y/λ) + (λ − y)·lg e + ½·lg(2π·y)]
func PL2(c float64) Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		mean := term.Occurrences / corpus.Documents
		return func(count, length float64) float64 {
			y := normalisation2(c, count, length, corpus)
			surprise := float64(y*lg(y/mean)) + float64((mean-y)*math.Log2E) + float64(0.5*lg(2*math.Pi*y))
			return term.Weight / (y + 1) * surprise
		}
	}}
}
