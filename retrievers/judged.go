package retrievers

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/stages"
)

// A Judged is a training query with the grades of its documents, of which one or more are relevant.
type Judged struct {
	Query     Query
	Relevance map[string]int
}

// JudgedQueries returns what a retriever may be tuned on: the training rows that have a relevant
// document, less any that are scored. Call it in Build, and pass each query through AsSearched in a stage.
func (e Env) JudgedQueries() ([]Judged, error) {
	if e.UnscoredTrain == nil {
		return nil, fault.Inputf("it learns from training queries, which only a run's systems are given")
	}
	items, err := e.UnscoredTrain()
	if err != nil {
		return nil, err
	}
	var judged []Judged
	for _, item := range items {
		if !hasRelevant(item.Gold.Relevance) {
			continue
		}
		judged = append(judged, Judged{trainingQuery(item.Input), item.Gold.Relevance})
	}
	if len(judged) == 0 {
		return nil, fault.Inputf(`it learns from queries with relevant documents, and the dataset has none apart from those that are scored: ` +
			`it needs a train split whose gold names documents, as qrels do, or "folds" in a scored split with such gold`)
	}
	return judged, nil
}

// trainingQuery returns the search for a training row. Without a corpus, that is of the documents that came with it.
func trainingQuery(in datasets.Input) Query {
	query := Query{ID: in.ID, Text: in.Text, Language: in.Language, Fields: in.Fields, Corpus: in.Corpus}
	if query.Corpus == nil && len(in.Evidence) > 0 {
		query.Corpus = datasets.NewPool("the item's own documents", in.Evidence)
	}
	return query
}

func hasRelevant(grades map[string]int) bool {
	for _, grade := range grades {
		if grade > 0 {
			return true
		}
	}
	return false
}

// A wrapping is what one retriever does to a query before it hands it to a retriever within it.
type wrapping struct {
	key   stages.Key
	apply func(ctx context.Context, query Query) (Query, error)

	// narrows says that it only chooses the candidates, as the first stage of a rerank does.
	narrows bool
}

// Within returns the Env for building a retriever whose queries are first changed by a function, as by
// a rewriting of their text. What that retriever learns, it then learns from queries that were changed alike.
// The key stands for all that the change depends on.
func (e Env) Within(key stages.Key, change func(ctx context.Context, query Query) (Query, error)) Env {
	e.wrappings = append(slices.Clip(e.wrappings), wrapping{key: key, apply: change})
	return e
}

// AsSearched returns a training query as it would reach the retriever that is being built.
// It leaves out the candidates of any first stage, so that a trained model does not depend on them.
func (e Env) AsSearched(ctx context.Context, query Query) (Query, error) {
	return passThrough(ctx, e.withOrigin(query), slices.DeleteFunc(slices.Clone(e.wrappings), func(w wrapping) bool { return w.narrows }))
}

func passThrough(ctx context.Context, query Query, wrappings []wrapping) (Query, error) {
	for _, w := range wrappings {
		var err error
		query, err = w.apply(ctx, query)
		if err != nil {
			return Query{}, err
		}
	}
	return query, nil
}
