package retrievers

import (
	"context"
	"math"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// Env is what a run lends to its retrievers.
type Env struct {
	ask.Access
	Stages *stages.Graph

	// OriginOf, if set, gives each query its Origin.
	OriginOf func(query Query) Origin

	// UnscoredTrain returns the training items less any that are scored, for a component that is
	// given them all at once. It returns none if the dataset has no training items with gold.
	UnscoredTrain func() ([]datasets.Item, error)

	// Normalizers is nil outside a run.
	Normalizers Normalizers

	wrappings   []wrapping // the outermost first
	tunings     *tunings   // of all the parts of the retriever being built
	definitions []Definition
}

// NewEnv returns an Env with the given retrieval methods, and with the models of a hub.
func NewEnv(definitions []Definition, graph *stages.Graph, hub *models.Hub) Env {
	return Env{Access: ask.Untrained(hub), Stages: graph, definitions: definitions}
}

// Retriever builds the retriever that a key refers to. Its searches return at most its own "depth".
func (e Env) Retriever(spec *settings.Spec) (Retriever, error) {
	definition, err := suggest.Find("retriever", spec.Type, e.definitions, func(d Definition) string { return d.Name })
	if err != nil {
		return nil, fault.Input(err)
	}
	isOutermost := e.tunings == nil
	if isOutermost {
		e.tunings = new(tunings)
	}
	retriever, err := definition.Build(e, spec)
	if err != nil {
		return nil, err
	}
	if isOutermost && len(*e.tunings) > 0 {
		retriever = withTunings{retriever, *e.tunings}
	}
	return capped{retriever, e, spec.Int("depth")}, nil
}

// RetrieverWith is Retriever with another model in place of the spec's own, for a retriever that has BuildWith.
func (e Env) RetrieverWith(spec *settings.Spec, model *models.Model) Retriever {
	return capped{e.RetrieverDefinition(spec).BuildWith(e, spec, model), e, spec.Int("depth")}
}

// RetrieverDefinition returns the registry row of a retriever's spec, or the zero value if there is none.
func (e Env) RetrieverDefinition(spec *settings.Spec) Definition {
	for _, definition := range e.definitions {
		if definition.Name == spec.Type {
			return definition
		}
	}
	return Definition{}
}

// RetrieversThat returns the names of the retrieval methods that pass a test, for a message.
func (e Env) RetrieversThat(test func(Definition) bool) []string {
	var names []string
	for _, definition := range e.definitions {
		if test(definition) {
			names = append(names, definition.Name)
		}
	}
	return names
}

// SearchCalls returns the most calls of one search by the retriever of a spec, which may be nil.
// If its definition states none, the calls to the models that the spec names have no bound.
func (e Env) SearchCalls(spec *settings.Spec, scope Scope) models.MaxCalls {
	if spec == nil {
		return nil
	}
	definition := e.RetrieverDefinition(spec)
	if definition.MaxCalls == nil {
		return models.UnboundedCalls(spec)
	}
	return definition.MaxCalls(e, spec, scope)
}

// CheckLanguage returns the error that a search in a language would end the run
// with, by any retriever that a spec is or refers to.
func (e Env) CheckLanguage(spec *settings.Spec, language string) error {
	specs := []*settings.Spec{spec}
	for _, value := range spec.Walk() {
		if part, ok := value.(*settings.Spec); ok {
			specs = append(specs, part)
		}
	}
	for _, part := range specs {
		check := e.RetrieverDefinition(part).CheckLanguage
		if check == nil {
			continue
		}
		if err := check(part, language); err != nil {
			return fault.Input(err)
		}
	}
	return nil
}

// withOrigin gives a query its Origin, unless it has one: a row is known by its id and its text, which may since have been rewritten.
func (e Env) withOrigin(query Query) Query {
	if e.OriginOf != nil && !query.hasOrigin {
		query.Origin, query.hasOrigin = e.OriginOf(query), true
	}
	return query
}

// capped holds a retriever's searches to its depth, which is also the limit
// of a query that sets none. It keeps a query from finding itself.
type capped struct {
	Retriever
	env   Env
	depth int
}

func (c capped) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	query = c.env.withOrigin(query)
	wanted := query.Limit
	if wanted < 1 || wanted > c.depth {
		wanted = c.depth
	}
	query.Limit = min(wanted, math.MaxInt32) + 1 // one of the hits may be the query
	hits, err := c.Retriever.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	hits, err = withoutQuery(ctx, c.env, query, hits)
	if err != nil {
		return nil, err
	}
	return hits[:min(len(hits), wanted)], nil
}
