package logistic

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

// noisy returns rows whose first features hint at their class. Earlier classes are commoner.
func noisy(classes ...string) Problem {
	random := rand.New(rand.NewPCG(1, 2))
	p := Problem{Width: 6, C: 1}
	for range 200 {
		class := min(random.IntN(len(classes)), random.IntN(len(classes)))
		row := []Feature{{class, random.Float64()}, {random.IntN(p.Width), random.NormFloat64()}}
		p.Rows, p.Labels = append(p.Rows, row), append(p.Labels, classes[class])
	}
	return p
}

func fit(t *testing.T, p Problem) *Model {
	t.Helper()
	m, err := Fit(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestGradientIsTheSlopeOfTheLoss(t *testing.T) {
	for _, p := range []Problem{noisy("a", "b"), noisy("a", "b", "c")} {
		for _, p.Balanced = range []bool{false, true} {
			o := newObjective(p)
			x := floats.Span(make([]float64, len(o.gradient)), -1, 2)
			want := fd.Gradient(nil, func(x []float64) float64 { return o.at(x).loss }, x, &fd.Settings{Formula: fd.Central})
			if got := o.at(x).gradient; !floats.EqualApprox(got, want, 1e-7) {
				t.Errorf("%v, balanced %v: gradient %v, want %v", o.Classes, p.Balanced, got, want)
			}
		}
	}
}

func TestWithoutFeaturesTheModelIsThePriorOrEven(t *testing.T) {
	for _, c := range []struct {
		labels   []string
		balanced bool
		want     []float64
	}{
		{[]string{"b", "a", "b", "b"}, false, []float64{0.25, 0.75}},
		{[]string{"b", "a", "b", "b"}, true, []float64{0.5, 0.5}},
		{[]string{"c", "a", "c", "b"}, false, []float64{0.25, 0.25, 0.5}},
		{[]string{"c", "a", "c", "b"}, true, []float64{1. / 3, 1. / 3, 1. / 3}},
	} {
		m := fit(t, Problem{Rows: make([][]Feature, 4), Labels: c.labels, C: 1, Balanced: c.balanced})
		if got := m.Probabilities(nil); !floats.EqualApprox(got, c.want, 1e-6) {
			t.Errorf("%v, balanced %v: %v, want %v", c.labels, c.balanced, got, c.want)
		}
	}
}

// Two opposite rows at ±1 give the optimum w = 2C(1 − σ(w)), with no intercept.
func TestThePenaltyHasItsStatedStrength(t *testing.T) {
	for _, c := range []float64{1e-6, 0.1, 1, 100} {
		m := fit(t, Problem{Rows: [][]Feature{{{0, -1}}, {{0, 1}}}, Labels: []string{"a", "b"}, Width: 1, C: c})
		if w := m.weights[0]; math.Abs(w/(2*c/(1+math.Exp(w)))-1) > 1e-4 || m.Predict([]Feature{{0, 1}}) != "b" {
			t.Errorf("C = %v: weights %v", c, m.weights)
		}
	}
}

func TestFitsRepeatAndConvergeForEveryC(t *testing.T) {
	p := noisy("a", "b", "c")
	for _, p.C = range []float64{1e-6, 1, 1e6} {
		if first, second := fit(t, p), fit(t, p); !slices.Equal(first.weights, second.weights) {
			t.Errorf("C = %v: %v, then %v", p.C, first.weights, second.weights)
		}
	}
}

func TestFitStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, noisy("a", "b")); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}
