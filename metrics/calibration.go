package metrics

import (
	"fmt"
	"math"
)

// calibration is one minus the expected calibration error (Guo, Pleiss, Sun and Weinberger, 2017), so that
// higher is better, as for every metric. The error is Σ |accuracy − confidence| over bins of equal width, each
// weighted by its share of the items. An item's confidence is that of its likeliest label, whatever threshold
// decided its answer. An item without probabilities adds the largest error there can be.
func calibration() Definition {
	const mostBins = 1000
	return Definition{
		Name: "1-ECE", Help: "one minus the expected calibration error of the likeliest label's probability", Kind: Label,
		Variants: []Variant{{Name: "bins", Help: "the number of equally wide bins of probability", Default: 15}},
		Build: func(r Request) (Metric, error) {
			b := bins(r.Variants["bins"])
			if b > mostBins {
				return Metric{}, fmt.Errorf("there may be at most %d bins", mostBins)
			}
			pool := &Pool{Width: b.start(int(b)), row: b.rowOf, Value: b.value, merge: b.withoutVariances, caution: b.nearChance}
			return ofProbabilities(fmt.Sprintf("bins:%d", b), pool), nil
		},
	}
}

// bins is how many there are. The counts are the items, the failures, and for each bin
// the right answers minus the confidences, and the variance which that would have by chance alone.
type bins int

const (
	allItems = iota
	failedItems
	firstBin
)

func (bins) start(bin int) int { return firstBin + 2*bin }

func (b bins) rowOf(c Case) row {
	probabilities := c.Prediction.Probabilities
	label := Likeliest(probabilities)
	confidence := probabilities[label]
	if label == "" || !isProbability(confidence) {
		return row{{allItems, 1}, {failedItems, 1}}
	}
	if c.Prediction.Threshold == nil && probabilities[c.Prediction.Label] == confidence { // the system has broken the tie
		label = c.Prediction.Label
	}
	gap := -confidence
	if label == c.Gold.Label {
		gap++
	}
	// A bin includes its upper end, also where the product is rounded above it.
	at := b.start(max(0, int(math.Ceil(float64(confidence*float64(b))-rounding))-1))
	return row{{allItems, 1}, {at, gap}, {at + 1, confidence * (1 - confidence)}}
}

func (b bins) errors(sums []float64) float64 {
	total := sums[failedItems]
	for bin := range int(b) {
		total += math.Abs(sums[b.start(bin)])
	}
	return total
}

func (b bins) value(sums []float64) float64 { return 1 - ratio(b.errors(sums), sums[allItems]) }

// withoutVariances drops the counts that only the caution reads.
func (b bins) withoutVariances(sums, _ []float64) merger {
	m := merger{make([]int, len(sums)), len(sums)}
	for index := range m.places {
		m.places[index] = index
	}
	for bin := range int(b) {
		m.places[b.start(bin)+1] = dropped
	}
	return m
}

// nearChance is the caution for an error of which chance explains half. Chance only ever adds
// to the error, and a resample adds it again, so the interval then lies too low.
func (b bins) nearChance(sums []float64) string {
	chance := 0.0
	for bin := range int(b) {
		chance += math.Sqrt(2 / math.Pi * sums[b.start(bin)+1])
	}
	if b.errors(sums) >= 2*chance {
		return ""
	}
	return "chance alone explains much of the calibration error"
}
