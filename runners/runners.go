// Package runners defines what a system does with one item. Its subpackages
// hold the built-in methods, a package for each task.
//
// A method sees an item's input and never its gold. It knows nothing of cells,
// files, caches or retries.
package runners

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
)

// A Method makes predictions, for many inputs at once.
type Method interface {
	// Predict returns the input's outputs. An error fails the outputs that it
	// does not return, so a last step that fails spares the earlier ones.
	// An output that fails only in part keeps its other parts through [Keep].
	// What it did on the way goes in the context's trace.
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

// A Definition is a registry row: one method of one task.
type Definition struct {
	Task datasets.Task
	Name string
	Help string
	Keys []settings.Key

	// Outputs names the outputs of a method that has several. Each is scored
	// as a cell of its own.
	Outputs func(spec *settings.Spec) []string

	// Predicts, if set, returns the kinds of metric that score a method which
	// gives only some of its task's answers. The others are left out of its cells.
	Predicts func(spec *settings.Spec) []metrics.Kind

	// Build checks the settings and returns the method. It runs for every
	// cell before any work starts, so it leaves what is slow to a stage.
	Build func(env Env, spec *settings.Spec) (Method, error)

	// ShortFor, in place of Keys and Build, makes Name stand for these
	// settings, of which one is "method".
	ShortFor map[string]any
}

// Env is what a run lends to a method.
type Env struct {
	retrievers.Env

	// Cosine names the retrieval methods whose scores are cosine similarities.
	Cosine []string

	// Method builds one of the systems that a Systems key names. It also
	// returns the names of its outputs.
	Method func(spec *settings.Spec) (Method, []string, error)

	// Labels is the dataset's label set, if it has one.
	Labels []string

	// Train loads the dataset's training items, with their gold.
	Train func() (*Training, error)

	// TrainOn is Train for the datasets of a settings.Datasets key, pooled. An
	// item's id is then DATASET:ID, and it keeps its language. With no names
	// it is Train.
	TrainOn func(names []string) (*Training, error)

	// Model returns the model of a spec, which the config may derive by
	// teaching it the lesson. It checks the settings and leaves what is slow to
	// the handle. Models.Model, in contrast, refuses a derived model.
	Model func(spec *settings.Spec, lesson Lesson) (Handle, error)
}

// A Lesson says what a method teaches a model that the config has fine-tuned.
// Its field Examples turns training items into []models.Example. The zero value
// is for a method with nothing to teach.
type Lesson = training.Lesson

// A Handle returns a method's model, which it trains first if need be:
// func(context.Context) (*models.Model, error).
type Handle = training.Handle
