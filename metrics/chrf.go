package metrics

import (
	"strings"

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

func chrfAgainst(prediction, reference characters) (counts [chrfWidth]float64) {
	for n := range chrfOrders {
		// A reference too short for a length costs the prediction no precision there.
		if o := overlapOf(prediction.grams(n+1), reference.grams(n+1)); o.expected > 0 {
			counts[3*n], counts[3*n+1], counts[3*n+2] = float64(o.predicted), float64(o.expected), float64(o.common)
		}
	}
	return counts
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

// characters holds a text without its white space.
type characters struct {
	text   string
	bounds []int // where each character starts, and the text's end
}

func charactersOf(text string) characters {
	s := characters{text: strings.Join(pystr.Fields(text), "")}
	for i := range s.text {
		s.bounds = append(s.bounds, i)
	}
	s.bounds = append(s.bounds, len(s.text))
	return s
}

func (s characters) grams(n int) []string {
	grams := make([]string, max(len(s.bounds)-n, 0))
	for i := range grams {
		grams[i] = s.text[s.bounds[i]:s.bounds[i+n]]
	}
	return grams
}
