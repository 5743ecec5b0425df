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

const sameScores = "nearly all items have the same score"

// caution returns a reason to distrust the sample's interval, or "". The wording
// has no count in it, so that a table can give it once for all its cells.
func (s *sample) caution(sums []float64) string {
	switch {
	case len(s.items) < fewItems:
		return fmt.Sprintf("there are fewer than %d items", fewItems)
	case s.Pool == nil && s.unusual() < fewOutcomes:
		return sameScores
	case s.Pool != nil && s.Pool.caution != nil:
		return s.Pool.caution(sums)
	}
	return ""
}

// unusual counts the items that lack the commonest score. The count is exact only if it is below fewOutcomes.
func (s *sample) unusual() int {
	least := len(s.items)
	for _, candidate := range s.scores[:fewOutcomes] { // the commonest score is then among these
		others := 0
		for _, score := range s.scores {
			if score != candidate {
				others++
			}
		}
		least = min(least, others)
	}
	return least
}

// rareOutcome is the caution of a metric made of confusions. If a label has no
// true positive, no resample has one, however often the system is right on new items.
func rareOutcome(sums []float64) string {
	mistakes := 0.0
	for n := range slices.Chunk(sums, confusionWidth) {
		if slices.Max(n) > 0 && n[truePositives] < fewOutcomes {
			return fmt.Sprintf("a label is predicted rightly fewer than %d times", fewOutcomes)
		}
		mistakes += n[falsePositives] + n[falseNegatives]
	}
	if mistakes < fewOutcomes {
		return sameScores
	}
	return ""
}
