package metrics

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
)

// labelSheet has random labels, a quarter of them unknown.
func labelSheet(t testing.TB, items int) *Sheet {
	labels := []string{"0", "1", "2"}
	chosen, err := Parse(Builtins(), []string{"macro-F1", "accuracy", "F1:0", "F1:1", "F1:2"}, Options{Labels: labels})
	if err != nil {
		t.Fatal(err)
	}
	sheet, random := NewSheet(chosen, items), rand.New(rand.NewPCG(1, 2))
	for i := range items {
		gold, predicted := labels[random.IntN(3)], strconv.Itoa(random.IntN(4))
		sheet.Score(i, Case{Gold: answers.Gold{Label: gold}, Prediction: answers.Prediction{Label: predicted}})
	}
	return sheet
}

func TestCountingKindsGivesTheReplicatesOfLanes(t *testing.T) {
	for _, items := range []int{1, 7, 200, 1001} {
		var counted, summed []*sample
		sheet := labelSheet(t, items)
		for _, c := range sheet.columns {
			a, b := c.sample(sheet.items()), c.sample(sheet.items())
			a.replicates, b.replicates = make([]float64, 50), make([]float64, 50)
			counted, summed = append(counted, a), append(summed, b)
		}
		kindsOf(counted).resample(counted, 3)
		resampleInLanes(summed, 3)
		for k, s := range counted {
			if !s.isWhole() || !slices.Equal(s.replicates, summed[k].replicates) {
				t.Errorf("%s of %d items has %v, want %v", s.Name, items, s.replicates, summed[k].replicates)
			}
		}
	}
}

func BenchmarkLabelIntervals(b *testing.B) {
	sheet := labelSheet(b, 100_000)
	for b.Loop() {
		sheet.Summarize(1, 2000)
	}
}
