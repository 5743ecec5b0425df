package metrics

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/metrics/internal/porter"
	"github.com/claimgrid/claimgrid/metrics/internal/words"
)

// An overlap counts the units of a prediction and of its reference, and those in common.
type overlap struct{ predicted, expected, common int }

// overlapOf counts a unit as common as often as it occurs in both.
func overlapOf[T comparable](prediction, reference []T) overlap {
	o := overlap{predicted: len(prediction), expected: len(reference)}
	unused := make(map[T]int, len(reference))
	for _, unit := range reference {
		unused[unit]++
	}
	for _, unit := range prediction {
		if unused[unit] > 0 {
			unused[unit]--
			o.common++
		}
	}
	return o
}

const (
	asciiVariant     = "ascii"
	rougeScoreTokens = "rouge-score-0.1.2"
)

// rouge defines a metric of Lin (2004): the F measure of an overlap,
// 2 · common / (predicted + expected). On ASCII text it equals rouge-score 0.1.2.
func rouge(name, help string, measure func(prediction, reference []string) overlap) Definition {
	return Definition{
		Name: name, Help: help, Kind: Text,
		Variants: []Variant{
			{Name: asciiVariant, Help: "rouge-score's words, which are of a-z and 0-9 alone"},
			{Name: "unicode", Help: "words of any script, as without a variant"},
			{Name: "stem", Help: "Porter stems of the words longer than three characters"},
		},
		Build: func(r Request) (Metric, error) {
			var m Metric
			tokenizer, stemmer, split := "unicode", "none", words.Unicode
			if r.Has(asciiVariant) && r.Has("unicode") {
				return m, errTwoTokenizers(asciiVariant, "unicode")
			}
			if r.Has(asciiVariant) {
				tokenizer, split, m.blindSpot = rougeScoreTokens, words.ASCII, nonLatinTexts
			}
			if r.Has("stem") {
				stemmer, split = "porter-nltk", stemmed(split)
			}
			m.Signature = "tok:" + tokenizer + "|case:lower|stem:" + stemmer + "|measure:F"
			m.Score = bestReference(func(prediction, reference string) float64 {
				o := measure(split(prediction), split(reference))
				return ratio(float64(2*o.common), float64(o.predicted+o.expected))
			})
			if r.Has(asciiVariant) {
				m.Caveat = orMixedForms(lostLetters, m.Score)
			}
			return m, nil
		},
	}
}

func stemmed(split func(string) []string) func(string) []string {
	return func(text string) []string {
		tokens := split(text)
		for i, token := range tokens {
			if utf8.RuneCountInString(token) > 3 {
				tokens[i] = porter.Stem(token)
			}
		}
		return tokens
	}
}

func bigramOverlap(prediction, reference []string) overlap {
	return overlapOf(bigrams(prediction), bigrams(reference))
}

func bigrams(tokens []string) [][2]string {
	pairs := make([][2]string, max(len(tokens)-1, 0))
	for i := range pairs {
		pairs[i] = [2]string(tokens[i:])
	}
	return pairs
}

// subsequenceOverlap takes the longest common subsequence as what is in common. It finds the length for 64 tokens of the reference
// at a time, by the bit-vector algorithm of Crochemore, Iliopoulos, Pinzon and Reid (2001): a bit is 0 where the length grows.
func subsequenceOverlap(prediction, reference []string) overlap {
	numbers := make(map[string]int, len(reference)) // a token's last position in the reference, from 1
	for j, token := range reference {
		numbers[token] = j + 1
	}
	type step struct {
		number int
		carry  uint64 // from the block before
	}
	steps := make([]step, 0, len(prediction))
	for _, token := range prediction {
		if number := numbers[token]; number > 0 {
			steps = append(steps, step{number: number})
		}
	}
	o := overlap{predicted: len(prediction), expected: len(reference)}
	places := make([]uint64, len(reference)+1) // of each token in the block, by its number
	for block := range slices.Chunk(reference, 64) {
		for j, token := range block {
			places[numbers[token]] |= 1 << j
		}
		row := ^uint64(0)
		for i := range steps {
			matches := places[steps[i].number]
			sum, carry := bits.Add64(row, row&matches, steps[i].carry)
			row, steps[i].carry = sum|row&^matches, carry
		}
		o.common += bits.OnesCount64(^row)
		clear(places)
	}
	return o
}
