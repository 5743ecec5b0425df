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
	"unicode"

	"github.com/claimgrid/claimgrid/internal/languages"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
)

// A Vocabulary is the terms of some training texts. It is safe for concurrent use.
type Vocabulary struct {
	longest int // n-gram
	indexes map[string]int
	idf     []float64
}

// Learn returns the vocabulary of the texts' n-grams, from one word to longest.
func Learn(texts []string, longest int) *Vocabulary {
	v := &Vocabulary{longest: longest, indexes: map[string]int{}}
	var frequencies []float64
	for _, text := range texts {
		for _, term := range slices.Compact(v.terms(text)) {
			index, known := v.indexes[term]
			if !known {
				index, frequencies = len(frequencies), append(frequencies, 0)
				v.indexes[term] = index
			}
			frequencies[index]++
		}
	}
	for _, df := range frequencies {
		v.idf = append(v.idf, 1+math.Log(float64(1+len(texts))/(1+df)))
	}
	return v
}

// Size returns the number of terms.
func (v *Vocabulary) Size() int { return len(v.idf) }

// Vector returns the text's weights. It is empty if none of its terms is known.
func (v *Vocabulary) Vector(text string) []logistic.Feature {
	var vector []logistic.Feature
	for _, term := range v.terms(text) {
		index, known := v.indexes[term]
		if !known {
			continue
		}
		if len(vector) == 0 || vector[len(vector)-1].Index != index {
			vector = append(vector, logistic.Feature{Index: index})
		}
		vector[len(vector)-1].Value += v.idf[index]
	}
	squares := 0.0
	for _, f := range vector {
		squares += f.Value * f.Value
	}
	for i := range vector {
		vector[i].Value /= math.Sqrt(squares)
	}
	return vector
}

// terms returns the text's n-grams, sorted and with their repeats.
func (v *Vocabulary) terms(text string) []string {
	words := words(text)
	terms := slices.Clone(words)
	for n := 2; n <= v.longest; n++ {
		for i := range len(words) - n + 1 {
			terms = append(terms, strings.Join(words[i:i+n], " "))
		}
	}
	slices.Sort(terms)
	return terms
}

// words returns the runs of letters, digits and marks, in lower case. In a
// script that is written without spaces, each letter is a word.
func words(text string) []string {
	var words []string
	for run := range strings.FieldsFuncSeq(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	}) {
		run = strings.TrimLeftFunc(run, unicode.IsMark)
		if run == "" { // such as an emoji's variation selector
			continue
		}
		start, alone := 0, false
		for i, r := range run {
			if unicode.IsMark(r) {
				continue
			}
			follows := alone
			alone = languages.Unspaced(r)
			if i > 0 && (alone || follows) {
				words, start = append(words, run[start:i]), i
			}
		}
		words = append(words, run[start:])
	}
	return words
}
