package portable

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/claimgrid/claimgrid/internal/portable/portabletest"
)

func TestLogarithms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 100_000 {
		x := math.Exp(random.NormFloat64() * []float64{1e-6, 1, 30}[i%3])
		if got, want := Ln(x), math.Log(x); math.Abs(got-want) > 5e-16*math.Abs(want) {
			t.Fatalf("Ln(%v) = %v, want %v", x, got, want)
		}
	}
	if Lg(1) != 0 || Lg(1024) != 10 || Lg(0.125) != -3 {
		t.Errorf("powers of 2 are not exact: %v, %v, %v", Lg(1), Lg(1024), Lg(0.125))
	}
}

func TestExp(t *testing.T) {
	for x := 0.0; x > -700; x -= 0.173 {
		if got, want := Exp(x), math.Exp(x); math.Abs(got-want) > 2e-13*want {
			t.Fatalf("Exp(%v) is %v, want %v", x, got, want)
		}
	}
	if got := Exp(math.Inf(-1)); got != 0 {
		t.Errorf("Exp(−∞) is %v", got)
	}
}

func TestNoFusedMultiplyAdd(t *testing.T) { portabletest.Check(t) }
