package evidence

import (
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/internal/wording"
)

// Likeness returns the cosine between a text and each of some sentences, by
// their words, which are weighted by how few of the sentences hold them. It
// builds no index, and so suits the sentences of a single article.
func Likeness(text string, sentences []string) []float64 {
	distinct := func(text string) []string { return wording.Set(words(text)) }
	sets, holders := make([][]string, len(sentences)), map[string]int{}
	for i, sentence := range sentences {
		sets[i] = distinct(sentence)
		for _, word := range sets[i] {
			holders[word]++
		}
	}
	// The conversions keep the sums from being fused, which would vary by processor.
	squares := func(set []string) (sum float64) {
		for _, word := range set {
			idf := math.Log(1 + float64(len(sentences))/float64(1+holders[word]))
			sum += float64(idf * idf)
		}
		return sum
	}
	wanted, cosines := distinct(text), make([]float64, len(sentences))
	own := squares(wanted)
	for i, set := range sets {
		shared := slices.DeleteFunc(slices.Clone(set), func(word string) bool {
			_, found := slices.BinarySearch(wanted, word)
			return !found
		})
		if len(shared) > 0 {
			cosines[i] = squares(shared) / math.Sqrt(own*squares(set))
		}
	}
	return cosines
}

// Cosine returns the cosine of two vectors. The result enters the key of a trained
// model, so it has to be the same on every processor. It is, because the product
// of two float32 values is exact in float64, whether or not it is fused with the sum.
func Cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	if ab == 0 {
		return 0
	}
	return ab / math.Sqrt(aa*bb)
}
