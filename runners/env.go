package runners

import (
	"context"
	"fmt"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
)

// Env is what a run lends to a method. The retrievers' Env brings the stages, the models and the retrievers.
type Env struct {
	retrievers.Env

	// Methods are the methods of the config's task, for one that combines other systems.
	Methods []Definition

	// Labels is the dataset's label set, if it has one.
	Labels []string

	// UsualLabels gives a commoner name, such as "refutes", to each label whose meaning a method may not know.
	UsualLabels map[string]string

	// EvidenceForm is how the dataset scores the evidence of a verdict.
	EvidenceForm datasets.EvidenceForm

	// Train loads the dataset's training items, with their gold.
	Train func() (*Training, error)

	// TrainOn is Train for the datasets of a settings.Datasets key, pooled. An
	// item's id is then DATASET:ID, and it keeps its language. With no names
	// it is Train.
	TrainOn func(names []string) (*Training, error)

	// Answers returns the method that answers from the file which a spec names under a key with
	// settings.Key.Answers. The spec is the method's own, or that of a system within it.
	Answers func(spec *settings.Spec) (Method, error)

	// AddEvidence gives a training item its evidence, found as for an item that
	// is predicted. It is nil unless the method was made by evidence.Reading.
	AddEvidence func(ctx context.Context, item datasets.Item) (datasets.Item, error)
}

// Definition returns the method of one of the systems that a settings.Systems key names.
func (e Env) Definition(system *settings.Spec) (Definition, error) {
	return suggest.Find("method", system.Type, e.Methods, func(d Definition) string { return d.Name })
}

// A Lesson tells Env.Model what a fine-tuned model is trained on. Its field
// Examples turns training items into []models.Example.
type Lesson = training.Objective

// TaskModel returns a fine-tuned model that is trained on the examples of a
// method with TrainsForTask. The spec is that method's, and names the model.
// The examples are those of such a system, so the two share one training.
func (d Definition) TaskModel(env Env, spec *settings.Spec) (training.Handle, error) {
	var model training.Handle
	open := env.Model
	env.Model = func(wanted *settings.Spec, objective training.Objective) (_ training.Handle, err error) {
		if wanted != spec.Spec("model") {
			return open(wanted, objective)
		}
		if objective.Examples != nil { // without any, open would ask this method again
			model, err = open(wanted, objective)
		}
		return model, err
	}
	if _, err := d.Build(env, spec); err != nil {
		return nil, err
	}
	if model == nil {
		return nil, fmt.Errorf("method %q gives no examples to train model %q on", d.Name, spec.Spec("model").Name)
	}
	return model, nil
}
