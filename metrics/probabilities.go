package metrics

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// CheckProbabilities refuses numbers that are not a classifier's probabilities. Each may have been rounded to two decimals.
func CheckProbabilities(probabilities map[string]float64) error {
	const rounded = 0.005
	total := 0.0
	for _, label := range slices.Sorted(maps.Keys(probabilities)) {
		p := probabilities[label]
		if !isProbability(p) {
			return fmt.Errorf("the probability of %.60q is %v, and not from 0 to 1", label, p)
		}
		total += p
	}
	if total == 0 || math.Abs(total-1) > rounded*float64(len(probabilities))+rounding {
		return fmt.Errorf("the probabilities sum to %.4g, and not to 1", total)
	}
	return nil
}

// CompleteProbabilities gives the other of two labels its probability, if only one has any.
func CompleteProbabilities(probabilities map[string]float64, labels []string) {
	if len(labels) != 2 || len(probabilities) != 1 {
		return
	}
	for i, label := range labels {
		p, given := probabilities[label]
		if given {
			probabilities[labels[1-i]] = max(0, 1-p)
			return
		}
	}
}

func isProbability(p float64) bool { return p >= 0 && p <= 1 }

// Likeliest returns the label with the highest probability; of several, the first in sorted order.
func Likeliest(probabilities map[string]float64) string {
	best, most := "", math.Inf(-1)
	for label, p := range probabilities {
		if p > most || p == most && label < best {
			best, most = label, p
		}
	}
	return best
}

// ofProbabilities returns a pooled metric of probabilities. An item without any counts as the worst answer there could be.
func ofProbabilities(signature string, pool *Pool) Metric {
	return Metric{Signature: signature + "|failed:worst", Pool: pool, ReadsProbabilities: true, Caveat: func(c Case) string {
		if c.Failed || len(c.Prediction.Probabilities) > 0 {
			return ""
		}
		return "the answer has no probabilities, which counts as a failure"
	}}
}
