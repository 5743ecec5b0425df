package threshold

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/metrics"
)

// search returns the threshold that gives the cases their highest score, and that score. It tries
// one between each two neighbouring probabilities, and of equally good ones takes that nearest to 0.5.
// It reports false if they all score alike.
func search(metric metrics.Metric, label string, cases []metrics.Case) (threshold, score float64, matters bool) {
	const rounding = 1e-12
	probability := func(c metrics.Case) float64 { return c.Prediction.Probabilities[label] }
	below := slices.SortedStableFunc(slices.Values(cases), func(a, b metrics.Case) int { return cmp.Compare(probability(b), probability(a)) })
	above, edges := slices.Clone(below), []float64{1}
	for i, c := range below {
		above[i].Prediction.Label, below[i].Prediction.Label = label, likeliestOther(c.Prediction.Probabilities, label)
		edges = append(edges, probability(c))
	}
	score, worst := math.Inf(-1), math.Inf(1)
	for n, value := range metric.Sweep(below, above) { // the first n cases get the label
		candidate := 0.0
		if n < len(cases) {
			if edges[n+1] == edges[n] { // no threshold parts a tie
				continue
			}
			candidate = between(edges[n+1], edges[n])
		}
		worst = min(worst, value)
		if value > score+rounding || value > score-rounding && math.Abs(candidate-0.5) < math.Abs(threshold-0.5) {
			threshold, score = candidate, value
		}
	}
	return threshold, score, score > worst+rounding
}

// between returns a number above low and at most high: their middle, in as few digits as keep it in the middle half.
func between(low, high float64) float64 {
	middle := (low + high) / 2
	for digits := 1; digits < 17; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'g', digits, 64), 64) // it was a number
		if math.Abs(short-middle) < (high-low)/4 && short > low {
			return short
		}
	}
	return high
}
