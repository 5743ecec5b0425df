package metrics

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// swapCountsPlainly takes one resample at a time, with all the pool's counts.
func swapCountsPlainly(differences []float64, a, b stratum, items []int, c *coins) {
	swaps := swapsOf(a, b, items, c)
	for r := range differences {
		moved, first, second := make([]float64, a.width()), a.sums(), b.sums()
		for _, s := range swaps {
			s.move.addTo(moved, float64(bits.OnesCount64(s.toss.word(r))))
		}
		for k, x := range moved {
			first[k], second[k] = first[k]-x, second[k]+x
		}
		differences[r] += a.value(first, a.len()) - b.value(second, b.len())
	}
}

func TestSwappedCountsAreThoseOfOneResampleAtATime(t *testing.T) {
	labels := []string{"a", "b", "c"}
	all, err := Parse(Builtins(), []string{"AP:a", "macro-AP", "1-ECE", "macro-F1"}, Options{Labels: labels})
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 5, 40, 300} {
		sheets, items := []*Sheet{NewSheet(all, n), NewSheet(all, n)}, make([]int, n)
		for i := range items {
			items[i] = i
			gold := labels[random.IntN(3)]
			for _, sheet := range sheets {
				c := Case{Failed: random.IntN(10) == 0}
				c.Gold.Label = gold
				if !c.Failed {
					p, q := float64(random.IntN(50))/50, random.Float64() // the first label has ties
					c.Prediction.Probabilities = map[string]float64{"a": p, "b": (1 - p) * q, "c": (1 - p) * (1 - q)}
					c.Prediction.Label = Likeliest(c.Prediction.Probabilities)
				}
				sheet.Score(i, c)
			}
		}
		for _, m := range all {
			a, _ := sheets[0].Sample(m.Name)
			b, _ := sheets[1].Sample(m.Name)
			const resamples = 29
			got, want := make([]float64, resamples), make([]float64, resamples)
			swapCounts(got, a.strata[0], b.strata[0], items, &coins{exact: n <= 5, resamples: resamples, state: 7})
			swapCountsPlainly(want, a.strata[0], b.strata[0], items, &coins{exact: n <= 5, resamples: resamples, state: 7})
			if !slices.Equal(got, want) {
				t.Errorf("%s on %d items: got %v, want %v", m.Name, n, got, want)
			}
		}
	}
}
