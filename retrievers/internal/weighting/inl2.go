package weighting

// InL2 is the inverse document frequency model with Laplace's after-effect
// (Amati and van Rijsbergen, 2002):
//
//	w · y/(y + 1) · lg((N + 1)/(n + ½))
func InL2(c float64) Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		scale := term.Weight * lg((corpus.Documents+1)/(term.Documents+0.5))
		return func(count, length float64) float64 {
			y := normalisation2(c, count, length, corpus)
			return scale * y / (y + 1)
		}
	}}
}
