package weighting

// Hiemstra is a language model that mixes the document's, with weight λ, and
// the corpus's (Hiemstra, 2001). Terrier's has no prior on length:
//
//	w · lg(1 + λ·x·T/((1 − λ)·F·ℓ))
func Hiemstra(lambda float64) Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		scale := lambda * corpus.Tokens / ((1 - lambda) * term.Occurrences)
		return func(count, length float64) float64 {
			return term.Weight * lg(1+float64(scale*(count/length)))
		}
	}}
}
