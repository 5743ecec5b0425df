package view

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// Thirteen languages of the sizes of OpenFact's cleaned dev set, with skewed scores.
func TestTheIntervalOfAMeanCoversIt(t *testing.T) {
	const trials, truth = 400, 1.0 / 3
	random, covered := rand.New(rand.NewPCG(5, 6)), 0
	for range trials {
		var parts []*results.Cell
		for _, n := range []int{376, 146, 66, 53, 17, 20, 61, 15, 32, 24, 12, 21, 25} {
			var sum, squares float64
			for range n {
				x := math.Pow(random.Float64(), 2)
				sum, squares = sum+x, squares+x*x
			}
			mean := sum / float64(n)
			half := 1.96 * math.Sqrt((squares/float64(n)-mean*mean)/float64(n))
			e := metrics.Estimate{Value: mean, N: n, CI95: [2]float64{mean - half, mean + half}}
			parts = append(parts, &results.Cell{Metrics: map[string]metrics.Estimate{"m": e}})
		}
		if e := meanEstimate(parts, "m"); e.CI95[0] <= truth && truth <= e.CI95[1] {
			covered++
		}
	}
	if covered < 0.91*trials || covered > 0.98*trials {
		t.Errorf("%d of %d intervals cover the mean", covered, trials)
	}
}
