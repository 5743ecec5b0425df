package training

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/settings"
)

// The keys of a fine-tuned model that say how its hard negatives are found.
const (
	Negatives     = Train + ".negatives"
	NegativeCount = Train + ".negative_count"
)

// A Ranker is the objective of a retriever's model, which learns from relevance judgments.
type Ranker struct {
	Kind endpoint.Ranker

	// IsJudged reports whether a row has a relevant document.
	IsJudged func(datasets.Item) bool

	// ExamplesFor returns what makes the examples of one fine-tuning, by the keys of its spec.
	// It is called for each that the model is made of, and calls no model.
	ExamplesFor func(tuned *settings.Spec) (Examples, error)
}

// negativeKeys have no defaults, since only a ranker may set them.
func negativeKeys() []settings.Key {
	return []settings.Key{
		{
			Name: "negatives", Kind: settings.Retriever,
			Help: "for the model of dense or cross-encoder, the retriever whose best documents that are not relevant are the hard negatives",
		},
		{
			Name: "negative_count", Kind: settings.Int, Range: settings.Between(1, 1000),
			Help: "the hard negatives for each relevant document; if unset, 1 for dense and 4 for cross-encoder",
		},
	}
}

// examplesFor returns what makes the examples of a fine-tuned model's spec.
func (o Objective) examplesFor(tuned *settings.Spec) (Examples, error) {
	switch {
	case tuned.Has(NegativeCount) && !tuned.Has(Negatives):
		return nil, fmt.Errorf(`key %q needs a retriever to find them, as in %s = "bm25"`, NegativeCount, Negatives)
	case o.Ranker != nil:
		return o.Ranker.ExamplesFor(tuned)
	case tuned.Has(Negatives):
		return nil, fmt.Errorf("key %q is for the model of a dense or cross-encoder retriever, and this one is named elsewhere", Negatives)
	}
	return o.Examples, nil
}

// Judged returns the items that the ranker can learn from. A Source gives it no others.
func (r *Ranker) Judged(items []datasets.Item) []datasets.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item datasets.Item) bool { return !r.IsJudged(item) })
}
