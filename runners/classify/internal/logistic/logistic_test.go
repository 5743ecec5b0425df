package logistic

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/claimgrid/claimgrid/internal/portable/portabletest"
)

// noisy returns rows whose first features hint at their class. Earlier classes are commoner.
func noisy(n int, classes ...string) Problem {
	random := rand.New(rand.NewPCG(1, 2))
	const width = 6
	var rows [][]Feature
	p := Problem{C: 1}
	for range n {
		class := min(random.IntN(len(classes)), random.IntN(len(classes)))
		row := []Feature{{class, random.Float64()}, {random.IntN(width), random.NormFloat64()}}
		rows, p.Labels = append(rows, row), append(p.Labels, classes[class])
	}
	p.Rows = matrixOf(rows, width)
	return p
}

func matrixOf(rows [][]Feature, width int) *Matrix {
	return NewMatrix(len(rows), width, func(i int) []Feature { return rows[i] })
}

func fit(t *testing.T, p Problem) *Model {
	t.Helper()
	m, err := Fit(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestGradientAndCurvatureAreTheSlopesOfTheLoss(t *testing.T) {
	const h = 1e-5
	for _, p := range []Problem{noisy(200, "a", "b"), noisy(200, "a", "b", "c")} {
		for _, p.Balanced = range []bool{false, true} {
			o := newObjective(p)
			start, direction, product := o.byColumn(), o.byColumn(), o.byColumn()
			gradient, before, after := o.byColumn(), o.byColumn(), o.byColumn()
			for k := range start {
				floats.Span(start[k], -1, float64(k+1))
			}
			o.move(start, 1)
			for k, weights := range direction {
				for i := range weights {
					weights[i] = 1
					lower := o.move(direction, -h)
					o.gradient(before)
					upper := o.move(direction, 2*h)
					o.gradient(after)
					o.move(direction, -h)
					o.gradient(gradient)
					o.curvature(product, direction)
					weights[i] = 0

					if want := (upper - lower) / (2 * h); math.Abs(gradient[k][i]-want) > 1e-7 {
						t.Errorf("%v, balanced %v: gradient %v, want %v", o.classes, p.Balanced, gradient[k][i], want)
					}
					want := slices.Concat(after...)
					floats.Sub(want, slices.Concat(before...))
					floats.Scale(1/(2*h), want)
					if got := slices.Concat(product...); !floats.EqualApprox(got, want, 1e-7) {
						t.Errorf("%v, balanced %v: curvature %v, want %v", o.classes, p.Balanced, got, want)
					}
				}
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
		m := fit(t, Problem{Rows: matrixOf(make([][]Feature, 4), 0), Labels: c.labels, C: 1, Balanced: c.balanced})
		if _, got := m.Predict(nil); !floats.EqualApprox(got, c.want, 1e-6) {
			t.Errorf("%v, balanced %v: %v, want %v", c.labels, c.balanced, got, c.want)
		}
	}
}

// Two opposite rows at ±1 give the optimum w = 2C(1 − σ(w)), with no intercept.
func TestThePenaltyHasItsStatedStrength(t *testing.T) {
	for _, c := range []float64{1e-6, 0.1, 1, 100} {
		m := fit(t, Problem{Rows: matrixOf([][]Feature{{{0, -1}}, {{0, 1}}}, 1), Labels: []string{"a", "b"}, C: c})
		class, _ := m.Predict([]Feature{{0, 1}})
		if w := m.weights[0][0]; math.Abs(w/(2*c/(1+math.Exp(w)))-1) > 1e-4 || class != "b" {
			t.Errorf("C = %v: weights %v", c, m.weights)
		}
	}
}

func TestFitsAreTheSameOnAnyNumberOfProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	p := noisy(20_000, "a", "b", "c")
	if len(p.Rows.rows.blocks) < 4 {
		t.Fatal("the rows are too few to be shared out")
	}
	for _, p.C = range []float64{1e-6, 1, 1e6} {
		runtime.GOMAXPROCS(1)
		alone := fit(t, p)
		runtime.GOMAXPROCS(5)
		if shared := fit(t, p); !bytes.Equal(alone.Encode(), shared.Encode()) {
			t.Errorf("C = %v: %v, then %v", p.C, alone.weights, shared.weights)
		}
	}
}

// Counts of very different sizes, and classes that they part without error, are what makes a fit hard.
func TestUnscaledAndSeparableRowsConverge(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		var rows [][]Feature
		p := Problem{C: []float64{1e-6, 1, 1e6}[trial%3], Balanced: trial%2 == 0}
		for i := range 10 + 3*trial {
			class := i % (2 + trial%4)
			row := []Feature{{class, 1 + random.Float64()}, {5, 1000 * random.Float64()}, {6, random.NormFloat64() / 1000}}
			rows, p.Labels = append(rows, row), append(p.Labels, strconv.Itoa(class))
		}
		p.Rows = matrixOf(rows, 7)
		if got, _ := fit(t, p).Predict(rows[1]); p.C == 1e6 && got != "1" {
			t.Errorf("trial %d: class %s, want 1", trial, got)
		}
	}
}

func TestAModelIsDecodedAsItWas(t *testing.T) {
	p := noisy(200, "a", "b", "c")
	fitted := fit(t, p)
	if got, err := Decode(fitted.Encode(), p); err != nil || !reflect.DeepEqual(got, fitted) {
		t.Errorf("%v, error %v, want %v", got, err, fitted)
	}
	if _, err := Decode(fitted.Encode()[8:], p); err == nil {
		t.Error("a model that is cut short is decoded")
	}
}

func TestNoFusedMultiplyAdd(t *testing.T) { portabletest.Check(t) }

func TestFitStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, noisy(200, "a", "b")); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}
