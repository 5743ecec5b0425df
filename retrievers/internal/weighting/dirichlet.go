package weighting

// Dirichlet is a language model with a Dirichlet prior (Zhai and Lafferty,
// 2004). Terrier's ignores w, and the terms that a document lacks:
//
//	lg(1 + x·T/(μ·F)) + lg(μ/(ℓ + μ))
func Dirichlet(mu float64) Model {
	return Model{IgnoresWeight: true, Scorer: func(term Term, corpus Corpus) Scorer {
		return func(count, length float64) float64 {
			return lg(1+count*corpus.Tokens/(mu*term.Occurrences)) + lg(mu/(length+mu))
		}
	}}
}
