package metrics

import (
	"fmt"
	"slices"
)

// Below these counts a 95% interval covers the true value clearly less often
// than it says. The tests in coverage_test.go measure how often.
const (
	fewItems    = 50
	fewOutcomes = 5
)

// caution returns a reason to distrust the sample's interval, or "". The wording
// has no count in it, so that a table can give it once for all its cells.
func (s *sample) caution(sums []float64) string {
	switch {
	case len(s.items) < fewItems:
		return fmt.Sprintf("there are fewer than %d items", fewItems)
	case s.Pool == nil && s.unusual() < fewOutcomes:
		return "nearly all items have the same score"
	case s.Pool != nil && s.Pool.rare != nil && s.Pool.rare(sums):
		return fmt.Sprintf("a label is predicted rightly fewer than %d times", fewOutcomes)
	}
	return ""
}

// unusual counts the items that lack the commonest score, if that count is below fewOutcomes.
func (s *sample) unusual() int {
	least := len(s.items)
	for _, candidate := range s.items[:fewOutcomes] { // the commonest score is then among these
		others := 0
		for _, i := range s.items {
			if s.stats[i] != s.stats[candidate] {
				others++
			}
		}
		least = min(least, others)
	}
	return least
}

// rareLabel reports whether a label that occurs has few true positives. With
// none, no resample has any either, however often the system is right on new items.
func rareLabel(sums []float64) bool {
	for n := range slices.Chunk(sums, confusionWidth) {
		if slices.Max(n) > 0 && n[truePositives] < fewOutcomes {
			return true
		}
	}
	return false
}
