// Package tfidf turns texts into vectors of weighted word n-grams.
//
// A term weighs count × (1 + ln((1 + N) / (1 + df))), and each vector is scaled
// to length 1, as scikit-learn does by default. Terms that no training text has
// are left out.
package tfidf

import (
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/portable"
	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
)

// A term is the number of an n-gram, in the order of their first appearance.
type term = int32

const unknown term = -1

// A Vocabulary is the terms of some training texts. It is safe for concurrent use.
type Vocabulary struct {
	longest int // n-gram
	words   map[string]term
	phrases map[[2]term]term // by all but the last word, and the last
	indexes []int32          // of each term in a vector
	idf     []float64        // by index
}

// Learn returns the vocabulary of the texts' n-grams, from one word to longest, and the texts' vectors.
func Learn(texts []string, longest int) (*Vocabulary, *logistic.Matrix) {
	v := &Vocabulary{longest: longest, words: map[string]term{}, phrases: map[[2]term]term{}}
	var words []string
	var buffer []term
	terms := make([][]term, len(texts))
	for i, text := range texts {
		words = appendWords(words[:0], text)
		buffer = v.appendTerms(buffer[:0], words, true)
		terms[i] = slices.Clone(buffer)
	}
	v.weigh(terms)
	var vector []logistic.Feature
	return v, logistic.NewMatrix(len(texts), v.Size(), func(i int) []logistic.Feature {
		vector = v.appendVector(vector[:0], terms[i])
		return vector
	})
}

// Size returns the number of terms.
func (v *Vocabulary) Size() int { return len(v.words) + len(v.phrases) }

// Vector returns the text's weights. It is empty if none of its terms is known.
func (v *Vocabulary) Vector(text string) []logistic.Feature {
	terms := v.appendTerms(nil, appendWords(nil, text), false)
	terms = slices.DeleteFunc(terms, func(t term) bool { return t == unknown })
	return v.appendVector(make([]logistic.Feature, 0, len(terms)), terms)
}

// appendTerms fills an empty list with the words' n-grams. If told to learn, it gives numbers to new ones.
func (v *Vocabulary) appendTerms(terms []term, words []string, learn bool) []term {
	for _, word := range words {
		t, known := v.words[word]
		switch {
		case known:
		case learn:
			t = term(v.Size())
			v.words[strings.Clone(word)] = t
		default:
			t = unknown
		}
		terms = append(terms, t)
	}
	for n, shorter := 2, 0; n <= v.longest; n++ {
		first := len(terms)
		for i := range len(words) - n + 1 {
			phrase := [2]term{terms[shorter+i], terms[i+n-1]}
			t, known := v.phrases[phrase]
			switch {
			case known:
			case learn:
				t = term(v.Size())
				v.phrases[phrase] = t
			default:
				t = unknown
			}
			terms = append(terms, t)
		}
		shorter = first
	}
	return terms
}

// weigh gives each term its idf and its index. The terms that most texts have come first, since
// a fit is quicker if the weights that it reads most lie together, and columns of one length do.
func (v *Vocabulary) weigh(texts [][]term) {
	frequencies, lastText := make([]int32, v.Size()), make([]int32, v.Size())
	for i, terms := range texts {
		for _, t := range terms {
			if lastText[t] != int32(i+1) {
				frequencies[t], lastText[t] = frequencies[t]+1, int32(i+1)
			}
		}
	}
	byFrequency := make([][]term, len(texts)+1)
	for t, df := range frequencies {
		byFrequency[df] = append(byFrequency[df], term(t))
	}
	v.indexes, v.idf = make([]int32, v.Size()), make([]float64, 0, v.Size())
	for df, terms := range slices.Backward(byFrequency) {
		idf := 1 + portable.Ln(float64(1+len(texts))/float64(1+df))
		for _, t := range terms {
			v.indexes[t], v.idf = int32(len(v.idf)), append(v.idf, idf)
		}
	}
}

// appendVector fills an empty vector with the weights of a text's terms, which it overwrites.
func (v *Vocabulary) appendVector(vector []logistic.Feature, terms []term) []logistic.Feature {
	indexes := terms
	for i, t := range terms {
		indexes[i] = v.indexes[t]
	}
	slices.Sort(indexes)
	for i, index := range indexes {
		if i == 0 || index != indexes[i-1] {
			vector = append(vector, logistic.Feature{Index: int(index)})
		}
		vector[len(vector)-1].Value += v.idf[index]
	}
	squares := 0.0
	for _, f := range vector {
		squares += float64(f.Value * f.Value)
	}
	length := math.Sqrt(squares)
	for i := range vector {
		vector[i].Value /= length
	}
	return vector
}
