package metrics_test

import (
	"math"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
)

func repeatSample(t *testing.T, metric, predicted string) metrics.Sample {
	t.Helper()
	const gold = "aaabbbcc"
	parsed, err := metrics.Parse(metrics.Builtins(), []string{metric}, metrics.Options{Labels: []string{"a", "b", "c"}})
	if err != nil {
		t.Fatal(err)
	}
	sheet := metrics.NewSheet(parsed, len(gold))
	for i := range gold {
		sheet.Score(i, metrics.Case{Gold: answers.Gold{Label: gold[i : i+1]}, Prediction: answers.Prediction{Label: predicted[i : i+1]}})
	}
	sample, _ := sheet.Sample(metric)
	return sample
}

// The oracle swaps whole items between two systems of two repeats each, in all 256 ways.
func TestAMeanOfRepeatsIsTestedItemByItem(t *testing.T) {
	systems := [2][2]string{{"aaabbbcc", "aabbbbca"}, {"bbaaabac", "abaacbaa"}}
	for _, metric := range []string{"accuracy", "macro-F1"} {
		gap := func(swapped int) (difference float64) {
			for repeat := range 2 {
				first, second := []byte(systems[0][repeat]), []byte(systems[1][repeat])
				for i := range first {
					if swapped>>i&1 == 1 {
						first[i], second[i] = second[i], first[i]
					}
				}
				difference += (repeatSample(t, metric, string(first)).Value() - repeatSample(t, metric, string(second)).Value()) / 2
			}
			return difference
		}
		observed, p := gap(0), 0.0
		for swapped := range 256 {
			if math.Abs(gap(swapped)) >= observed-1e-12 {
				p += 1.0 / 256
			}
		}
		var means [2]metrics.Sample
		for k, repeats := range systems {
			means[k] = metrics.MeanOfRepeats([]metrics.Sample{repeatSample(t, metric, repeats[0]), repeatSample(t, metric, repeats[1])})
		}
		got, err := metrics.Test{}.Compare(means[0], means[1])
		if err != nil || math.Abs(got.Value-observed) > 1e-12 || got.P != p || got.N != 8 {
			t.Errorf("%s: %+v, %v; want a difference of %v with p = %v", metric, got, err, observed, p)
		}
		if want := (metrics.Tally{Wins: 5, Ties: 2, Losses: 1}); *got.Tally != want {
			t.Errorf("%s: %+v, want %+v", metric, *got.Tally, want)
		}
	}
}
