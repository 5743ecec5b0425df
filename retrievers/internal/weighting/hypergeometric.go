package weighting

import "math"

// DPH is the hypergeometric model with Popper's normalisation (Amati and
// others, 2007):
//
//	w · (1 − p)²/(x + 1) · G
func DPH() Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		return func(count, length float64) float64 {
			gain, rest := hypergeometric(term, corpus, count, length)
			return term.Weight * rest * rest / (count + 1) * gain
		}
	}}
}

// DLH is the hypergeometric model with Laplace's normalisation (Amati, 2006):
//
//	w · [G + (ℓ − x)·lg(1 − p)] / (x + ½)
func DLH() Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		return func(count, length float64) float64 {
			gain, rest := hypergeometric(term, corpus, count, length)
			return term.Weight * (gain + float64((length-count)*lg(rest))) / (count + 0.5)
		}
	}}
}

// DLH13 is DLH without its term for the rest of the document:
//
//	w · G / (x + ½)
func DLH13() Model {
	return Model{Scorer: func(term Term, corpus Corpus) Scorer {
		return func(count, length float64) float64 {
			gain, _ := hypergeometric(term, corpus, count, length)
			return term.Weight * gain / (count + 0.5)
		}
	}}
}

// hypergeometric returns G = x·lg(x·T/(ℓ·F)) + ½·lg(2π·x·(1 − p)) and 1 − p,
// where p = x/ℓ. For a document of nothing but the term, p is Terrier's
// 0.99999, which keeps G finite.
func hypergeometric(term Term, corpus Corpus, count, length float64) (gain, rest float64) {
	p := 0.99999
	if count < length {
		p = count / length
	}
	rest = 1 - p
	excess := count * corpus.Tokens / (length * term.Occurrences)
	return float64(count*lg(excess)) + float64(0.5*lg(2*math.Pi*count*rest)), rest
}
