package listnet

import (
	"math"
	"testing"
)

// With one feature and two documents a list, the loss is logistic. If the higher of the
// two is relevant in three lists of four, the unpenalised optimum has the odds 3.
func TestFitFindsTheOptimumInAnyUnit(t *testing.T) {
	for _, unit := range []float64{1, 1e-4, 1e6} {
		var lists []List
		for i := range 400 {
			list := List{Features: [][]float64{{unit * float64(i+1), 0.1}, {unit * float64(i), 0.1}}, Grades: []float64{1, 0}}
			if i%4 == 0 {
				list.Grades = []float64{0, 2}
			}
			lists = append(lists, list)
		}
		model, err := Fit(t.Context(), lists, 1e6)
		if err != nil || math.Abs(model.Weights[0]*unit-math.Log(3)) > 1e-6 || model.Weights[1] != 0 {
			t.Errorf("unit %g: got %v, %v; want ln 3 a unit, and 0 for the constant", unit, model.Weights, err)
		}
	}
}

func TestThePenaltyBoundsTheWeightOfAPerfectFeature(t *testing.T) {
	model, err := Fit(t.Context(), []List{{Features: [][]float64{{1}, {-1}}, Grades: []float64{1, 0}}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	// The derivative of ln(1 + exp(−2w)) + w²/2 is 0.
	if w := model.Weights[0]; math.Abs(w-2/(1+math.Exp(2*w))) > 1e-6 {
		t.Errorf("the weight %v is not the optimum", w)
	}
}
