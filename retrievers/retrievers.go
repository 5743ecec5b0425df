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
)

// A Query is one search.
type Query struct {
	ID       string // empty for a query of no dataset; nothing is remembered of such a query
	Text     string
	Language string // of the query and the corpus; may be empty
	Corpus   *datasets.Corpus
	Limit    int // the most hits wanted; at least 1

	// Fields are those that the config names of the query's item.
	Fields datasets.Fields

	// Among, when it is not nil, holds the ids of the only documents to
	// score. Statistics are still those of the whole corpus, and an id that
	// the corpus lacks is passed over.
	Among []string

	// Origin says which split the ID is from. A run sets it, for rankings that are stored by id.
	Origin    Origin
	hasOrigin bool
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

	// The fields below are optional.

	// MaxCalls returns the most calls of one search, apart from those of shared stages.
	MaxCalls func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls

	// CheckLanguage returns the error that a search in a language would end the run with.
	CheckLanguage func(spec *settings.Spec, language string) error

	// BuildWith is set for a retriever that embeds with the model of its key
	// "model". It is Build with another model, such as that one fine-tuned.
	BuildWith func(env Env, spec *settings.Spec, model *models.Model) Retriever

	// Covers is set for a retriever that reads its rankings from the file of its
	// key "path". It returns a test of whether that file has a query's ranking.
	Covers func(ctx context.Context, env Env, spec *settings.Spec) (func(Query) bool, error)

	// Passages is set for a retriever that may hold the texts of its hits. It returns those of a query.
	Passages func(ctx context.Context, env Env, spec *settings.Spec, query Query) ([]datasets.Document, error)
}

// A Scope is what is known of a search before it is made.
type Scope struct {
	Text   string           // of the query
	Corpus *datasets.Corpus // nil if there is none
	Among  int              // the most candidates of a second stage; 0 for a search of the whole corpus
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

// Builtins returns the retrieval methods that come with claimgrid.
func Builtins() []Definition {
	return append(lexicalMethods(),
		denseDefinition(), crossEncoderDefinition(),
		rerankDefinition(), sentencesDefinition(), fuseDefinition(), learnDefinition(), mmrDefinition(), fieldsDefinition(),
		rewriteDefinition(), llmRewriteDefinition(), systemRewriteDefinition(), fileRewriteDefinition(),
		runFileDefinition(),
		listwiseDefinition(), pointwiseDefinition(), pickDefinition(),
		randomDefinition(), commandDefinition(),
	)
}
