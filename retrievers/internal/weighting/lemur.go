package weighting

// Lemur is Terrier's LemurTF_IDF, which applies the idf to both the query and
// the document:
//
//	w · k₁·x/(x + k₁·B) · lg²(N/n)
func Lemur(k1, b float64) Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		idf := lg(corpus.Documents / term.Documents)
		scale := term.Weight * k1 * idf * idf
		lengths := pivot{b, corpus.meanLength()}
		return func(count, length float64) float64 {
			return scale * lengths.saturation(k1, count, length)
		}
	}}
}
