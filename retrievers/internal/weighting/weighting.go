// Package weighting holds the lexical weighting models. A document's score is
// the sum of a model's scores for the query's terms.
//
// The formulas use these symbols:
//
//	x  the term's count in the document    N  documents in the corpus
//	ℓ  the document's length               T  tokens in the corpus
//	n  documents that hold the term        ℓ̄  T/N
//	F  the term's count in the corpus      w  the term's weight in the query
//
// A score has the same bits on every processor. Go may fuse a product with a
// sum unless a conversion stands between them, so each such product is written
// float64(a*b), and logarithms come from this package and not from math.
package weighting

// A Term is the statistics of one query term.
type Term struct {
	Documents   float64 // n
	Occurrences float64 // F
	Weight      float64 // w
}

// A Corpus is the statistics of the documents as a whole.
type Corpus struct {
	Documents float64 // N
	Tokens    float64 // T

	// MeanLogOdds is the mean of LogOdds over the vocabulary.
	MeanLogOdds float64
}

func (c Corpus) meanLength() float64 { return c.Tokens / c.Documents }

// A Scorer scores one term in a document, given x and ℓ. It may be negative
// and need not be monotonic in either.
type Scorer func(count, length float64) float64

// A Model is a weighting model with its parameters set.
type Model struct {
	Scorer func(Term, Corpus) Scorer
	Query  QueryRule

	// PaysAbsent says that a document is also given the score at x = 0 of
	// each known query term that it lacks. That score must not depend on ℓ.
	PaysAbsent bool

	// IDF is set for a model whose idf factor may be negative.
	IDF IDF

	// Cosine says that Scorer at w = 1 is a coordinate of a text's vector,
	// and that a score is the cosine of the query's and the document's.
	Cosine bool

	// IgnoresWeight says that the formula lacks w.
	IgnoresWeight bool
}

// Weighted returns the model with its scores multiplied by w, if its formula lacks that.
func (m Model) Weighted() Model {
	if !m.IgnoresWeight {
		return m
	}
	plain := m.Scorer
	m.IgnoresWeight = false
	m.Scorer = func(term Term, corpus Corpus) Scorer {
		score := plain(term, corpus)
		return func(count, length float64) float64 { return term.Weight * score(count, length) }
	}
	return m
}

// A QueryRule says how the words of a query become weighted terms.
type QueryRule int

const (
	// Relative is Terrier's rule. Repeats of a word are counted together, and
	// so are neighbours with one stem. Counts are divided by the largest.
	Relative QueryRule = iota

	// Counted gives each distinct term its count as its weight.
	Counted
)

// LogOdds is the idf of Robertson and Spärck Jones, ln((N − n + ½)/(n + ½)).
// It is negative for a term that is in more than half of the documents.
func LogOdds(term Term, corpus Corpus) float64 { return ln(odds(term, corpus)) }

func odds(term Term, corpus Corpus) float64 {
	return (corpus.Documents - term.Documents + 0.5) / (term.Documents + 0.5)
}

// A pivot is the length normalisation of the BM25 family, B = 1 − b + b·ℓ/ℓ̄.
type pivot struct{ b, meanLength float64 }

func (p pivot) at(length float64) float64 { return 1 - p.b + p.b*length/p.meanLength }

// saturation is x/(x + k₁·B), which rises from 0 towards 1.
func (p pivot) saturation(k1, count, length float64) float64 {
	return count / (count + float64(k1*p.at(length)))
}

// normalisation2 is the count that a document of mean length would have,
// y = x·lg(1 + c·ℓ̄/ℓ) (Amati and van Rijsbergen, 2002).
func normalisation2(c, count, length float64, corpus Corpus) float64 {
	return float64(count * lg(1+c*corpus.meanLength()/length))
}

// dampedWeight is (k₃ + 1)·w/(k₃ + w).
func dampedWeight(k3 float64, term Term) float64 {
	return (k3 + 1) * term.Weight / (k3 + term.Weight)
}
