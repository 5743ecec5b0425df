package soup

import (
	"fmt"
	"testing"
)

func TestSharesFollowTheirFormulas(t *testing.T) {
	for _, c := range []struct {
		got  []float64
		want string
	}{
		{ByLoss([]float64{0.1, 0.3, 0.6}), "[0.1 0.3 0.6]"},
		{ByInverseLoss([]float64{0.1, 0.2, 0.2}), "[0.5 0.25 0.25]"},
		{ByLoss([]float64{0, 0}), "[0.5 0.5]"},
		{ByInverseLoss([]float64{0, 0.4, 0}), "[0.5 0 0.5]"},
	} {
		if got := fmt.Sprintf("%.6g", c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestGreedyKeepsWhatDoesNotHarmTheBestSoupSoFar(t *testing.T) {
	// The third trial beats every member, but not the second.
	trials := map[string]float64{"[0 0.5 0 0.5]": 0.85, "[0.5 0.5 0 0]": 0.95, "[0.33 0.33 0.33 0]": 0.92}
	shares, err := Greedy([]float64{0.7, 0.9, 0.6, 0.8}, func(shares []float64) (float64, error) {
		score, ok := trials[fmt.Sprintf("%.2g", shares)]
		if !ok {
			t.Errorf("tried %v", shares)
		}
		return score, nil
	})
	if err != nil || fmt.Sprint(shares) != "[0.5 0.5 0 0]" {
		t.Errorf("got %v, %v", shares, err)
	}
}
