// Package retrievers ranks the documents of a corpus for a query.
//
// Every ranking is ordered by answers.Compare and is the same at any
// concurrency. A query is text, never syntax.
package retrievers

import (
	"context"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// A Query is one search.
type Query struct {
	ID       string // empty for a query that belongs to no dataset, of which nothing is remembered
	Text     string
	Language string // of the query and the corpus; may be empty
	Corpus   *datasets.Corpus
	Limit    int // the most hits wanted; at least 1

	// Among, when it is not nil, holds the ids of the only documents to
	// score. Statistics are still those of the whole corpus, and an id that
	// the corpus lacks is passed over.
	Among []string

	// Origin says which split the ID is from. A run sets it, for rankings that are stored by id.
	Origin Origin
}

// An Origin is the split that a query comes from, as its cell sees it.
type Origin int

// The origins of a query.
const (
	EvaluatedRow Origin = iota // of the file that is evaluated
	TrainingRow                // of the train split of the same dataset
	OtherRow                   // of any other split or dataset
)

// A Retriever answers queries, many at once. It is cheap to build: what it
// needs of a corpus, such as an index, is a stage that its first search asks for.
type Retriever interface {
	Search(ctx context.Context, query Query) ([]answers.Hit, error)
}

// A Definition is a registry row: one retrieval method.
type Definition struct {
	Name string
	Help string
	Keys []settings.Key // beside "depth", which every retriever has

	// Cosine says that scores are cosine similarities, so that one minus a
	// score is a distance that a threshold can be set on.
	Cosine bool

	// Build checks the settings. It reads no corpus and calls no model.
	Build func(env Env, spec *settings.Spec) (Retriever, error)
}

// DefaultDepth is the depth of a retriever that is given none.
const DefaultDepth = 1000

// AllKeys returns the keys of the method's config table.
func (d Definition) AllKeys() []settings.Key {
	depth := settings.Key{
		Name: "depth", Kind: settings.Int, Default: DefaultDepth, Range: settings.AtLeast(1), FromFormat: settings.FormatDepth,
		Help: "the most documents returned for a query; for a final ranking, the default is the official limit if the format has one",
	}
	return append([]settings.Key{depth}, d.Keys...)
}

// Env is what a run lends to its retrievers.
type Env struct {
	Stages *stages.Graph
	Models *models.Hub

	// Retriever builds the retriever that a key refers to. Its searches
	// return at most its own "depth".
	Retriever func(*settings.Spec) (Retriever, error)
}
