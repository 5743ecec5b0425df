package labels

import (
	"maps"
	"slices"
)

// Shares returns each label's share of the votes.
func Shares(votes []string) map[string]float64 {
	counts := map[string]float64{}
	for _, vote := range votes {
		counts[vote]++
	}
	return Normalized(counts)
}

// Normalized scales the labels' weights so that they sum to 1, as those of a multi-label model do not. It returns nil if all are zero.
func Normalized(weights map[string]float64) map[string]float64 {
	total := 0.0
	for _, label := range slices.Sorted(maps.Keys(weights)) {
		total += weights[label]
	}
	if total == 0 {
		return nil
	}
	shares := make(map[string]float64, len(weights))
	for label, weight := range weights {
		shares[label] = weight / total
	}
	return shares
}
