package kde

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDensityIntegratesToOne(t *testing.T) {
	for _, scores := range [][]float64{{0}, {1}, {0.37}, {0, 1}, slices.Repeat([]float64{0.1}, 500), {0, 0, 0, 0, 0, 0, 0, 1}} {
		density := Density(scores)
		area := -(density[0] + density[Steps]) / 2
		for _, value := range density {
			area += value
		}
		area /= Steps
		if !(math.Abs(area-1) < 1e-6) {
			t.Errorf("the density of %d scores from %g has area %g", len(scores), scores[0], area)
		}
	}
}

func TestBinningAgreesWithThePlainSum(t *testing.T) {
	random, scores := rand.New(rand.NewPCG(1, 1)), make([]float64, 300)
	for i := range scores {
		scores[i] = random.Float64() * random.Float64()
	}
	h := Bandwidth(scores)
	for i, got := range Density(scores) {
		want := 0.0
		for _, score := range scores {
			for _, image := range []float64{score, -score, 2 - score} {
				z := (float64(i)/Steps - image) / h
				want += math.Exp(-z*z/2) / (h * math.Sqrt(2*math.Pi) * float64(len(scores)))
			}
		}
		if math.Abs(got-want) > 0.005 {
			t.Errorf("at step %d: got %g, want %g", i, got, want)
		}
	}
}

func TestSilvermansRule(t *testing.T) {
	scores := slices.Repeat([]float64{0.4, 0.6}, 16) // 32^(-1/5) is 1/2
	if got, want := Bandwidth(scores), 0.9*0.1*math.Sqrt(32.0/31)/2; math.Abs(got-want) > 1e-12 {
		t.Errorf("got %g, want %g", got, want)
	}
}
