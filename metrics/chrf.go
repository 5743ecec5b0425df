package metrics

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/metrics/internal/pystr"
)

// chrF keeps three counts for each length of n-gram.
const (
	chrfOrders = 6
	chrfWidth  = 3 * chrfOrders
)

// chrF is the metric of Popović (2015) with sacreBLEU's defaults:
//
//	5·P·R / (4·P + R)
//
// P and R are the mean precision and recall of character 1- to 6-grams, over
// the lengths that both texts reach. White space is removed and case is kept.
func chrF() Definition {
	return Definition{
		Name: "chrF", Kind: Text,
		Help:     "character n-gram F-score, the mean of sacreBLEU's sentence scores",
		Variants: []Variant{{Name: "corpus", Help: "one score from the counts of all items, as the sacrebleu command prints"}},
		Build: func(r Request) (Metric, error) {
			const signature = "case:mixed|eff:yes|nc:6|nw:0|space:no|beta:2|level:"
			m := Metric{Signature: signature + "sentence", Score: chrfSentence, Caveat: orMixedForms(nil, chrfSentence)}
			if r.Has("corpus") {
				m.Signature, m.Score = signature+"corpus", nil
				m.Pool = &Pool{Width: chrfWidth, Count: chrfCount, Value: chrfValue, ItemScore: chrfValue}
			}
			return m, nil
		},
	}
}

func chrfSentence(c Case) float64 {
	var counts [chrfWidth]float64
	chrfCount(c, counts[:])
	return chrfValue(counts[:])
}

// chrfCount takes the counts against the first of the best references, as sacreBLEU does.
func chrfCount(c Case, counts []float64) {
	prediction, best := charactersOf(c.Prediction.Text), -1.0
	for _, reference := range references(c.Gold) {
		own := chrfAgainst(prediction, charactersOf(reference))
		if value := chrfValue(own[:]); value > best {
			best = value
			copy(counts, own[:])
		}
	}
}

func chrfAgainst(prediction, reference []uint32) (counts [chrfWidth]float64) {
	for n, common := range commonGrams(prediction, reference) {
		// A reference too short for a length costs the prediction no precision there.
		if expected := len(reference) - n; expected > 0 {
			counts[3*n], counts[3*n+1], counts[3*n+2] = float64(max(len(prediction)-n, 0)), float64(expected), float64(common)
		}
	}
	return counts
}

// commonGrams counts the n-grams of each length as often as they occur in both texts. An n-gram is known by the
// number of its start and by its last character. One that is not in both texts is dropped, since no longer one can be.
func commonGrams(prediction, reference []uint32) (common [chrfOrders]int) {
	type gram struct{ end, number uint32 }
	empty := func(text []uint32) []gram {
		grams := make([]gram, len(text))
		for i := range grams {
			grams[i].end = uint32(i)
		}
		return grams
	}
	type tally struct{ expected, predicted int }
	predicted, expected := empty(prediction), empty(reference)
	numbers := make(map[uint64]uint32, len(reference))
	tallies := make([]tally, 0, len(reference)+1) // by number, from 1
	for n := range chrfOrders {
		clear(numbers)
		tallies = append(tallies[:0], tally{})
		longer := expected[:0]
		for _, g := range expected {
			if int(g.end) == len(reference) {
				break
			}
			key := uint64(g.number)<<32 | uint64(reference[g.end])
			number := numbers[key]
			if number == 0 {
				number = uint32(len(tallies))
				numbers[key], tallies = number, append(tallies, tally{})
			}
			tallies[number].expected++
			longer = append(longer, gram{g.end + 1, number})
		}
		expected, longer = longer, predicted[:0]
		for _, g := range predicted {
			if int(g.end) == len(prediction) {
				break
			}
			if number := numbers[uint64(g.number)<<32|uint64(prediction[g.end])]; number != 0 {
				tallies[number].predicted++
				longer = append(longer, gram{g.end + 1, number})
			}
		}
		predicted = longer
		expected = slices.DeleteFunc(expected, func(g gram) bool { return tallies[g.number].predicted == 0 })
		for _, t := range tallies {
			common[n] += min(t.expected, t.predicted)
		}
	}
	return common
}

func chrfValue(counts []float64) float64 {
	var p, r, orders float64
	for n := range chrfOrders {
		if predicted, expected, common := counts[3*n], counts[3*n+1], counts[3*n+2]; predicted > 0 && expected > 0 {
			p += common / predicted
			r += common / expected
			orders++
		}
	}
	p, r = ratio(p, orders), ratio(r, orders)
	return ratio(5*p*r, float64(4*p)+r)
}

// charactersOf returns a text without its white space. A byte that is not UTF-8 gets a number beyond the runes.
func charactersOf(text string) []uint32 {
	text = strings.Join(pystr.Fields(text), "")
	characters := make([]uint32, 0, len(text))
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			r = utf8.MaxRune + rune(text[i])
		}
		characters = append(characters, uint32(r))
	}
	return characters
}
