// Package runners defines what a system does with one item. Its subpackages
// hold the built-in methods, a package for each task.
//
// A method sees an item's input and never its gold. It knows nothing of cells,
// files, caches, retries or plans.
package runners

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
)

// A Method makes predictions, for many inputs at once.
type Method interface {
	// Predict returns the input's outputs. It returns at the first call that
	// fails, whatever the cause. A method with several outputs also returns those
	// that were finished by then, and the error fails only the others. An output
	// that fails only in part keeps its other parts through [Keep]. What the method
	// did on the way goes in the context's trace.
	Predict(ctx context.Context, input datasets.Input) (Outputs, error)
}

// MethodFunc makes a Method of a function.
type MethodFunc func(ctx context.Context, input datasets.Input) (Outputs, error)

// Predict calls f.
func (f MethodFunc) Predict(ctx context.Context, input datasets.Input) (Outputs, error) {
	return f(ctx, input)
}

// Outputs maps the name of each output to its prediction.
type Outputs map[string]answers.Prediction

// One returns the outputs of a method that has only one.
func One(prediction answers.Prediction) Outputs {
	return Outputs{"": prediction}
}
