package metrics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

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

// samplingErrors is how many of its own standard errors a simulation may be from the truth.
// Chance goes further once in about 16,000 times.
const samplingErrors = 4

// On average the estimate must equal the true optimism, within the simulation's sampling error.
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
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			t.Parallel()
			m, random := mustParse(t, twoLabels, c.metric)[0], rand.New(rand.NewPCG(4, 4))
			misses := make([]float64, trials)
			for trial := range misses {
				samples := c.draw(m, random)
				choice, err := metrics.Choose(samples, trial, resamples)
				if err != nil {
					t.Fatal(err)
				}
				misses[trial] = choice.Optimism - (samples[choice.Best].Value() - c.rate(choice.Best))
			}
			bias, deviation := stat.MeanStdDev(misses, nil)
			standardError := deviation / math.Sqrt(trials)
			t.Logf("the estimate is off by %+.4f, with a standard error of %.4f", bias, standardError)
			if math.Abs(bias) > samplingErrors*standardError {
				t.Error("that is more than sampling error")
			}
		})
	}
}
