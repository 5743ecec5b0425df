package weighting

// TFIDF is Terrier's TF_IDF, with Robertson's tf and Spärck Jones's idf:
//
//	w · k₁·x/(x + k₁·B) · lg(1 + N/n)
func TFIDF(k1, b float64) Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		scale := term.Weight * k1 * lg(1+corpus.Documents/term.Documents)
		lengths := pivot{b, corpus.meanLength()}
		return func(count, length float64) float64 {
			return scale * lengths.saturation(k1, count, length)
		}
	}}
}
