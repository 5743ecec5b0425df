package weighting

import (
	"math"
	"testing"
)

func TestExp(t *testing.T) {
	for x := 0.0; x > -700; x -= 0.173 {
		if got, want := exp(x), math.Exp(x); math.Abs(got-want) > 2e-13*want {
			t.Fatalf("exp(%v) is %v, want %v", x, got, want)
		}
	}
	if got := exp(math.Inf(-1)); got != 0 {
		t.Errorf("exp(−∞) is %v", got)
	}
}
