package metrics_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/claimgrid/claimgrid/metrics"
)

// A contest is systems that are right half the time, but for the last, which has a lead.
type contest struct {
	metric         string
	systems, items int
	lead           float64
	shared         float64 // the chance that a system has an item's common luck, and not its own
}

// draw returns the systems' samples. On two labels that are equally frequent, macro-F1 is accuracy in the population.
func (c contest) draw(m metrics.Metric, random *rand.Rand) []metrics.Sample {
	common := make([]float64, c.items)
	for i := range common {
		common[i] = random.Float64()
	}
	samples := make([]metrics.Sample, c.systems)
	cases := make([]metrics.Case, c.items)
	for k := range samples {
		for i, luck := range common {
			if random.Float64() >= c.shared {
				luck = random.Float64()
			}
			wrong := 1 - int(luck+c.rate(k))
			cases[i] = labelled(twoLabels.Labels[i%2], twoLabels.Labels[(i+wrong)%2])
		}
		samples[k] = sampleOf(m, cases)
	}
	return samples
}

func (c contest) rate(system int) float64 {
	if system == c.systems-1 {
		return 0.5 + c.lead
	}
	return 0.5
}

// The bound is a quarter of one score's standard error. The simulation's own error is about a twentieth.
func TestOptimismIsNearlyUnbiased(t *testing.T) {
	const trials, resamples = 800, 20
	for _, c := range []contest{
		{"accuracy", 2, 50, 0, 0},
		{"accuracy", 2, 50, 0.1, 0},
		{"accuracy", 40, 50, 0, 0},
		{"accuracy", 40, 50, 0.2, 0},
		{"accuracy", 40, 50, 0.45, 0},
		{"accuracy", 8, 200, 0.06, 0.8},
		{"macro-F1", 8, 100, 0, 0},
		{"macro-F1", 8, 100, 0.14, 0},
	} {
		m, random := mustParse(t, twoLabels, c.metric)[0], rand.New(rand.NewPCG(4, 4))
		var actual, estimated float64
		for trial := range trials {
			samples := c.draw(m, random)
			choice, err := metrics.Choose(samples, trial, resamples)
			if err != nil {
				t.Fatal(err)
			}
			actual += (samples[choice.Best].Value() - c.rate(choice.Best)) / trials
			estimated += choice.Optimism / trials
		}
		standardError := 0.5 / math.Sqrt(float64(c.items))
		t.Logf("%+v: flattered by %.3f, estimated at %.3f", c, actual, estimated)
		if !near(estimated, actual, standardError/4) {
			t.Errorf("%+v: the estimate is off by %.2f standard errors", c, (estimated-actual)/standardError)
		}
	}
}
