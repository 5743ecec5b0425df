package weighting

// An IDF weighs a term by how few documents hold it.
type IDF func(Term, Corpus) float64

// SignedIDF is Terrier's, lg R with R = (N − n + ½)/(n + ½). It is zero for a
// term in half of the documents, and negative for one in more.
func SignedIDF(term Term, corpus Corpus) float64 { return lg(odds(term, corpus)) }

// PositiveIDF is SignedIDF where that is positive, and R/N elsewhere. R/N falls
// as n rises and is below every positive lg R, so a match always counts for a
// document, and a rarer term always counts for more.
func PositiveIDF(term Term, corpus Corpus) float64 {
	r := odds(term, corpus)
	if r > 1 {
		return lg(r)
	}
	return r / corpus.Documents
}
