// Package training derives models from others: by fine-tuning, and by averaging
// the weights of fine-tuned models into a soup.
//
// A derived model is known by a key that covers its recipe, its base's weights
// and the examples that it is trained on. The key is all that the cache of replies
// needs, so nothing is trained until a call misses that cache.
package training

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
)

// An Objective says what a method's model is trained to do, if the config derives that model.
type Objective struct {
	Classifier  bool     // its labels are those of the splits that it learns from
	AddedTokens []string // for the tokenizer to keep whole

	// GraphRate, if above zero, gives a classifier a graph-attention branch that
	// learns at this rate from each example's graph.
	GraphRate float64

	// Retriever, if set, is trained with a chat model, on each example's search.
	Retriever *JointRetriever

	// Examples is nil if the method has no use for training, or if there is a Ranker.
	Examples Examples

	// Ranker is set for the model of a retriever.
	Ranker *Ranker
}

// Examples turns items, with their gold, into what a model is to learn. It may call models.
type Examples = func(ctx context.Context, items []datasets.Item) ([]models.Example, error)

// HasExamples reports whether the objective can make examples of its own.
func (o Objective) HasExamples() bool { return o.Examples != nil || o.Ranker != nil }

// A Handle returns a method's model. It is cheap to call for every item.
type Handle func(ctx context.Context) (*models.Model, error)

// Ready returns the handle of a model that needs no training.
func Ready(model *models.Model) Handle {
	return func(context.Context) (*models.Model, error) { return model, nil }
}
