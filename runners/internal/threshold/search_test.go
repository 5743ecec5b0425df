package threshold

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/labels"
)

func TestNoThresholdBeatsTheOneThatIsFound(t *testing.T) {
	const votes = 8 // so that probabilities tie
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 120 {
		set := []string{"a", "b", "c"}[:2+trial%2]
		name := []string{"F1:a", "macro-F1", "accuracy"}[trial%3]
		parsed, err := metrics.Parse(metrics.Builtins(), []string{name}, metrics.Options{Labels: set})
		if err != nil {
			t.Fatal(err)
		}
		cases := make([]metrics.Case, 25)
		for i := range cases {
			cast := make([]string, votes)
			for k := range cast {
				cast[k] = set[random.IntN(len(set))]
			}
			cases[i] = metrics.Case{Gold: answers.Gold{Label: cast[0]}, Prediction: answers.Prediction{Probabilities: labels.Shares(cast)}}
		}
		scoreAt := func(value float64) float64 {
			sheet := metrics.NewSheet(parsed, len(cases))
			for i, c := range cases {
				outputs, _ := apply(answers.Threshold{Label: "a", Value: value}, runners.One(c.Prediction), nil)
				sheet.Score(i, metrics.Case{Gold: c.Gold, Prediction: outputs[""]})
			}
			return sheet.Summarize(0, 0).Estimates[name].Value
		}
		best := 0.0
		for n := range votes + 1 {
			best = max(best, scoreAt(float64(n)/votes))
		}
		value, score, _ := search(parsed[0], "a", cases)
		if math.Abs(score-best) > 1e-12 || math.Abs(scoreAt(value)-best) > 1e-12 {
			t.Fatalf("%s: %v is said to give %v, and gives %v, but the best is %v", name, value, score, scoreAt(value), best)
		}
	}
}

func TestAThresholdHasFewDigitsAndPartsItsNeighbours(t *testing.T) {
	next := math.Nextafter(0.3, 1)
	for _, c := range [][3]float64{{0.1, 0.9, 0.5}, {0.41231, 0.41297, 0.4126}, {0, 2e-9, 1e-9}, {0.3, next, next}} {
		if got := between(c[0], c[1]); got != c[2] {
			t.Errorf("between %v and %v: got %v, want %v", c[0], c[1], got, c[2])
		}
	}
}
