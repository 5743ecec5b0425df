// Package logistic fits L2-regularised logistic regression to sparse rows.
//
// It minimises C·Σ sᵢ·loss(xᵢ, yᵢ) + ½‖W‖², where the loss is cross-entropy and
// sᵢ is the weight of the row's class. Intercepts are not penalised. Two classes
// share one vector of weights, and more have one each under a softmax. That is
// scikit-learn's objective, so a C means the same here as there.
//
// The search starts at zero, every sum has a fixed order and no product is fused with a sum.
// So the same rows give the same model, on any processor and on any number of them.
package logistic

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/claimgrid/claimgrid/internal/portable"
)

// Version changes with anything that changes the bits of a fitted model or their encoding.
const Version = 1

// A Problem is what Fit learns from.
type Problem struct {
	Rows   *Matrix
	Labels []string // of each row
	C      float64  // the inverse of the penalty's strength

	// Balanced weighs a class by rows / (classes × its rows), so that each
	// class counts alike.
	Balanced bool
}

// classes returns the distinct labels in order.
func (p Problem) classes() []string {
	var classes []string
	for _, label := range p.Labels {
		if i, known := slices.BinarySearch(classes, label); !known {
			classes = slices.Insert(classes, i, label)
		}
	}
	return classes
}

// A Model is a fitted classifier. It is safe for concurrent use.
type Model struct {
	Classes []string // sorted

	// weights has a vector for each class that is not fixed, which ends with the intercept.
	weights [][]float64
}

// Fit finds the problem's optimum. The rows must have two classes or more.
func Fit(ctx context.Context, p Problem) (*Model, error) {
	o := newObjective(p)
	if err := minimize(ctx, o); err != nil {
		return nil, err
	}
	return &Model{Classes: o.classes, weights: o.weights}, nil
}

// Encode returns the weights as little-endian 64-bit floats.
func (m *Model) Encode() []byte {
	var data []byte
	for _, weights := range m.weights {
		data, _ = binary.Append(data, binary.LittleEndian, weights) // it takes any slice of numbers
	}
	return data
}

// Decode returns the model that was fitted to a problem and encoded.
func Decode(data []byte, p Problem) (*Model, error) {
	m := &Model{Classes: p.classes()}
	vectors, width := len(m.Classes)-fixed(m.Classes), p.Rows.width+1
	if len(data) != 8*vectors*width {
		return nil, fmt.Errorf("the classifier has %d bytes, which are not %d × %d weights", len(data), vectors, width)
	}
	m.weights = newVectors(vectors, width)
	for _, weights := range m.weights {
		for i := range weights {
			weights[i], data = math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
		}
	}
	return m, nil
}

// Predict returns the row's most probable class, the first of several, and its probability of each of Classes.
func (m *Model) Predict(row []Feature) (class string, probabilities []float64) {
	scores := make([]float64, len(m.Classes))
	free := scores[fixed(m.Classes):]
	for k, weights := range m.weights {
		for _, f := range row {
			free[k] += float64(weights[f.Index] * f.Value)
		}
		free[k] += weights[len(weights)-1]
	}
	softmax(scores)
	return m.Classes[floats.MaxIdx(scores)], scores
}

// fixed returns how many of the first classes always score zero: one of two, and none of more.
func fixed(classes []string) int {
	if len(classes) == 2 {
		return 1
	}
	return 0
}

// softmax turns scores into probabilities, and returns log Σ exp(score).
func softmax(scores []float64) float64 {
	highest, sum := slices.Max(scores), 0.0
	for i, score := range scores {
		scores[i] = 1
		if score != highest {
			scores[i] = portable.Exp(score - highest)
		}
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
	return highest + portable.Ln(sum)
}

func newVectors(n, length int) [][]float64 {
	vectors := make([][]float64, n)
	for k := range vectors {
		vectors[k] = make([]float64, length)
	}
	return vectors
}
