package metrics

import "github.com/claimgrid/claimgrid/answers"

// references returns the texts that a prediction may be scored against.
func references(gold answers.Gold) []string { return append([]string{gold.Text}, gold.OtherTexts...) }

// bestReference scores an item against the reference that suits it best, as
// NLTK's meteor_score and rouge-score's score_multi do.
func bestReference(score func(prediction, reference string) float64) func(Case) float64 {
	return func(c Case) float64 {
		best := 0.0
		for _, reference := range references(c.Gold) {
			best = max(best, score(c.Prediction.Text, reference))
		}
		return best
	}
}
