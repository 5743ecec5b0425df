package weighting

// Cosine compares texts as vectors with the coordinates that scikit-learn's
// TfidfVectorizer gives them by default:
//
//	x · (1 + ln((N + 1)/(n + 1)))
func Cosine() Model {
	return Model{Query: Counted, Cosine: true, Scorer: func(term Term, corpus Corpus) Scorer {
		scale := term.Weight * (1 + ln((corpus.Documents+1)/(term.Documents+1)))
		return func(count, _ float64) float64 { return scale * count }
	}}
}
