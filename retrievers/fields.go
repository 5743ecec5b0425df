package retrievers

import (
	"context"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

func fieldsDefinition() Definition {
	return Definition{
		Name: "fields",
		Help: "a retriever searches some fields of the documents, each by itself, and its scores are added",
		Keys: []settings.Key{
			{Name: "retriever", Kind: settings.Retriever, Required: true, Help: "the retriever that searches each field"},
			{Name: "fields", Kind: settings.Texts, Required: true, DocumentFields: true, Help: "one or more of the dataset's document_fields"},
			{Name: "weights", Kind: settings.Floats, Range: settings.AtLeast(0), Help: "a weight for each field; 1 if unset"},
		},
		Build: buildFields,
		MaxCalls: func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			return env.SearchCalls(spec.Spec("retriever"), scope).Times(len(spec.Texts("fields")))
		},
	}
}

func buildFields(env Env, spec *settings.Spec) (Retriever, error) {
	names := spec.Texts("fields")
	if len(names) == 0 || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil, fault.Inputf(`key "fields": name one field or more, each once`)
	}
	weights, err := weightsOf(spec, len(names), "fields")
	if err != nil {
		return nil, err
	}
	// A sum is exact only if each field gives the score of every document.
	inner := spec.Spec("retriever").With("depth", math.MaxInt32)
	f := &fuse{fusion: fusion{rule: fuseSum}}
	for i, name := range names {
		if weights[i] == 0 {
			continue
		}
		change := func(ctx context.Context, query Query) (Query, error) { return inField(ctx, env, name, query) }
		retriever, err := env.Within(stages.NewKey("field", name), change).Retriever(inner)
		if err != nil {
			return nil, err
		}
		f.members = append(f.members, member{fieldSearch{retriever, change}, math.MaxInt32})
		f.weights = append(f.weights, weights[i])
	}
	if len(f.members) == 1 && f.weights[0] == 1 {
		return f.members[0].Retriever, nil
	}
	return f, nil
}

// fieldSearch has a retriever search one field.
type fieldSearch struct {
	retriever Retriever
	inField   func(ctx context.Context, query Query) (Query, error)
}

func (f fieldSearch) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	query, err := f.inField(ctx, query)
	if err != nil || query.Among != nil && len(query.Among) == 0 {
		return nil, err
	}
	return f.retriever.Search(ctx, query)
}

// inField returns a query that searches one field. Candidates whose field is empty are left out.
func inField(ctx context.Context, env Env, name string, query Query) (Query, error) {
	if query.Corpus == nil {
		return query, noCorpusError()
	}
	query.Corpus = query.Corpus.OfField(name)
	if query.Among == nil {
		return query, nil
	}
	filled, _, err := lookUp(ctx, env, query.Corpus, query.Among)
	query.Among = make([]string, len(filled))
	for i, document := range filled {
		query.Among[i] = document.ID
	}
	return query, err
}
