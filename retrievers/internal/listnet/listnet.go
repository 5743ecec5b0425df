// Package listnet fits a linear ranking model by ListNet's top-one loss (Cao, Qin, Liu, Tsai and Li, 2007).
//
// A softmax of a list's scores gives each document's chance of being first. The loss is the cross-entropy
// of those chances against the documents' shares of the list's grades. It minimises C·Σ loss + ½‖w‖² over
// features that are scaled to a deviation of 1 within lists, so that no feature's unit matters.
//
// The objective is convex, the search starts at zero and every sum has a fixed order, so the same lists give the same weights.
package listnet

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// The search ends when no part of the mean loss's gradient exceeds tight. Rounding can stall it earlier, which does no harm below loose.
const tight, loose = 1e-8, 1e-4

// A List is the candidates of one query.
type List struct {
	Features [][]float64 // a row for each document
	Grades   []float64   // none is negative, and one or more is above 0
}

// A Model is a fitted ranker.
type Model struct {
	Weights []float64 // of the features as they were given
	Scaled  []float64 // of the scaled features, which can be compared with each other
}

// Score returns a document's score under some weights.
func Score(weights, features []float64) (score float64) {
	for i, feature := range features {
		score += float64(weights[i] * feature) // the conversion keeps the compiler from fusing multiply and add
	}
	return score
}

// Fit finds the best weights for one list or more, by L-BFGS. It changes the lists' features.
func Fit(ctx context.Context, lists []List, c float64) (Model, error) {
	deviations := standardise(lists)
	gradient := make([]float64, len(deviations))
	result, err := optimize.Minimize(optimize.Problem{
		Func:   func(weights []float64) float64 { return loss(lists, c, weights, gradient) },
		Grad:   func(gradient, weights []float64) { loss(lists, c, weights, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, make([]float64, len(deviations)), &optimize.Settings{
		GradientThreshold: tight, MajorIterations: 2000, Converger: optimize.NeverTerminate{},
	}, &optimize.LBFGS{})
	switch {
	case ctx.Err() != nil:
		return Model{}, context.Cause(ctx)
	case result == nil:
		return Model{}, err
	}
	loss(lists, c, result.X, gradient)
	if !(floats.Norm(gradient, math.Inf(1)) <= loose) {
		return Model{}, errors.New("the weights did not converge: lower c, and see that no retriever gives huge scores")
	}
	model := Model{Weights: make([]float64, len(deviations)), Scaled: result.X}
	floats.DivTo(model.Weights, result.X, deviations)
	return model, nil
}

// standardise centres each feature within its list, which changes no ranking, and scales it to a deviation of 1.
// It returns what each was divided by.
func standardise(lists []List) []float64 {
	deviations, rows := make([]float64, len(lists[0].Features[0])), 0
	for _, list := range lists {
		rows += len(list.Features)
		for f := range deviations {
			first, shift := list.Features[0][f], 0.0 // differences from the first keep a constant feature exactly 0
			for _, row := range list.Features {
				shift += (row[f] - first) / float64(len(list.Features))
			}
			for _, row := range list.Features {
				row[f] = row[f] - first - shift
				deviations[f] += float64(row[f] * row[f])
			}
		}
	}
	for f, squares := range deviations {
		deviations[f] = math.Sqrt(squares / float64(rows))
		if deviations[f] == 0 {
			deviations[f] = 1
		}
	}
	for _, list := range lists {
		for _, row := range list.Features {
			floats.Div(row, deviations)
		}
	}
	return deviations
}

// loss returns the objective divided by c and the number of lists, and fills in its gradient.
func loss(lists []List, c float64, weights, gradient []float64) float64 {
	total := floats.Dot(weights, weights) / (2 * c)
	floats.ScaleTo(gradient, 1/c, weights)
	var scores []float64
	for _, list := range lists {
		scores = scores[:0]
		for _, row := range list.Features {
			scores = append(scores, Score(weights, row))
		}
		normaliser, grades := floats.LogSumExp(scores), floats.Sum(list.Grades)
		for d, row := range list.Features {
			share := list.Grades[d] / grades
			total -= share * (scores[d] - normaliser)
			floats.AddScaled(gradient, math.Exp(scores[d]-normaliser)-share, row)
		}
	}
	floats.Scale(1/float64(len(lists)), gradient)
	return total / float64(len(lists))
}
