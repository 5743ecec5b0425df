// Package logistic fits L2-regularised logistic regression to sparse rows.
//
// It minimises C·Σ sᵢ·loss(xᵢ, yᵢ) + ½‖W‖², where the loss is cross-entropy and
// sᵢ is the weight of the row's class. Intercepts are not penalised. Two classes
// share one vector of weights, and more have one each under a softmax. That is
// scikit-learn's objective, so a C means the same here as there.
//
// The objective is convex, the search starts at zero and every sum has a fixed
// order, so the same rows give the same model.
package logistic

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

const (
	// The search ends when no part of the mean loss's gradient exceeds tight.
	// Rounding can stall it earlier, which does no harm below loose.
	tight, loose = 1e-8, 1e-5

	mostIterations = 5000
)

// A Feature is one entry of a row. Those left out are zero.
type Feature struct {
	Index int
	Value float64
}

// A Problem is what Fit learns from.
type Problem struct {
	Rows   [][]Feature
	Labels []string // of each row
	Width  int      // above every Index
	C      float64  // the inverse of the penalty's strength

	// Balanced weighs a class by rows / (classes × its rows), so that each
	// class counts alike.
	Balanced bool
}

// A Model is a fitted classifier. It is safe for concurrent use.
type Model struct {
	Classes []string // sorted

	// weights has a run of numbers for each feature and then for the intercept,
	// with one number for each class that is not fixed.
	weights []float64
}

// Fit finds the problem's optimum by L-BFGS. The rows must have two classes or more.
func Fit(ctx context.Context, p Problem) (*Model, error) {
	o := newObjective(p)
	result, err := optimize.Minimize(optimize.Problem{
		Func:   func(x []float64) float64 { return o.at(x).loss },
		Grad:   func(gradient, x []float64) { copy(gradient, o.at(x).gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, make([]float64, len(o.gradient)), &optimize.Settings{
		GradientThreshold: tight, MajorIterations: mostIterations, Converger: optimize.NeverTerminate{},
	}, &optimize.LBFGS{Store: 10})
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case result == nil:
		return nil, err
	}
	if steepest := floats.Norm(o.at(result.X).gradient, math.Inf(1)); !(steepest <= loose) {
		return nil, fmt.Errorf("logistic regression did not converge in %d iterations: lower c", result.MajorIterations)
	}
	return &Model{Classes: o.Classes, weights: result.X}, nil
}

// Predict returns the row's most probable class; of several, the first.
func (m *Model) Predict(row []Feature) string {
	return m.Classes[floats.MaxIdx(m.Probabilities(row))]
}

// Probabilities returns the row's probability of each of Classes.
func (m *Model) Probabilities(row []Feature) []float64 {
	scores := make([]float64, len(m.Classes))
	m.score(scores, row)
	softmax(scores)
	return scores
}

// fixed returns how many of the first classes always score zero: one of two, and none of more.
func (m *Model) fixed() int {
	if len(m.Classes) == 2 {
		return 1
	}
	return 0
}

func (m *Model) score(scores []float64, row []Feature) {
	clear(scores)
	free := scores[m.fixed():]
	copy(free, m.weights[len(m.weights)-len(free):])
	for _, f := range row {
		for class, weight := range m.weights[f.Index*len(free):][:len(free)] {
			free[class] += weight * f.Value
		}
	}
}

// softmax turns scores into probabilities, and returns log Σ exp(score).
func softmax(scores []float64) float64 {
	total := floats.LogSumExp(scores)
	for i, score := range scores {
		scores[i] = math.Exp(score - total)
	}
	return total
}

// An objective is the loss divided by C and by the number of rows. It keeps its
// last point, since the optimiser asks for the value and the gradient apart.
type objective struct {
	Model
	rows    [][]Feature
	classOf []int     // by row
	shares  []float64 // of the loss, for one row of each class
	penalty float64

	loss     float64
	gradient []float64
}

func newObjective(p Problem) *objective {
	n := float64(len(p.Rows))
	o := &objective{rows: p.Rows, classOf: make([]int, len(p.Rows)), penalty: 1 / (p.C * n)}
	o.Classes = slices.Clone(slices.Compact(slices.Sorted(slices.Values(p.Labels))))
	sizes := make([]float64, len(o.Classes))
	for i, label := range p.Labels {
		o.classOf[i], _ = slices.BinarySearch(o.Classes, label)
		sizes[o.classOf[i]]++
	}
	for _, size := range sizes {
		share := 1 / n
		if p.Balanced {
			share = 1 / (float64(len(sizes)) * size)
		}
		o.shares = append(o.shares, share)
	}
	o.gradient = make([]float64, (p.Width+1)*(len(o.Classes)-o.fixed()))
	return o
}

// at moves the objective to the weights x.
func (o *objective) at(x []float64) *objective {
	if slices.Equal(x, o.weights) {
		return o
	}
	o.weights = append(o.weights[:0], x...)
	scores := make([]float64, len(o.Classes))
	residuals := scores[o.fixed():]
	penalised := len(x) - len(residuals)

	o.loss = o.penalty / 2 * floats.Dot(x[:penalised], x[:penalised])
	floats.ScaleTo(o.gradient, o.penalty, x)
	clear(o.gradient[penalised:])
	for i, row := range o.rows {
		class := o.classOf[i]
		o.score(scores, row)
		own := scores[class]
		o.loss += o.shares[class] * (softmax(scores) - own)
		scores[class]--
		floats.Scale(o.shares[class], residuals)
		floats.Add(o.gradient[penalised:], residuals)
		for _, f := range row {
			for j, residual := range residuals {
				o.gradient[f.Index*len(residuals)+j] += residual * f.Value
			}
		}
	}
	return o
}
