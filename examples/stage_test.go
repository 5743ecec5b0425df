package examples_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// longestFirst ranks documents by their length, whatever the query says.
type longestFirst struct{ graph *stages.Graph }

func (r longestFirst) Search(ctx context.Context, query retrievers.Query) ([]answers.Hit, error) {
	// The key names the work and all that it depends on.
	key := stages.NewKey("lengths", query.Corpus.Key)
	ranking, err := stages.Get(ctx, r.graph, key, func(context.Context) ([]answers.Hit, error) { return byLength(query.Corpus) })
	if err != nil {
		return nil, err
	}
	// Every caller gets the same value, so it is copied before it is changed.
	hits := slices.DeleteFunc(slices.Clone(ranking), func(hit answers.Hit) bool {
		return query.Among != nil && !slices.Contains(query.Among, hit.ID)
	})
	return hits[:min(query.Limit, len(hits))], nil
}

func byLength(corpus *datasets.Corpus) ([]answers.Hit, error) {
	fmt.Println("reading the corpus")
	var hits []answers.Hit
	for document, err := range corpus.Documents {
		if err != nil {
			return nil, err
		}
		hits = append(hits, answers.Hit{ID: document.ID, Score: float64(len(document.Text))})
	}
	slices.SortFunc(hits, answers.Compare)
	return hits, nil
}

// A stage is work that is done once, however many items and cells need it.
func Example_sharedStage() {
	registry := components.Builtins()
	registry.Retrievers = append(registry.Retrievers, retrievers.Definition{
		Name: "longest-first",
		Help: "ranks documents by their length",
		Build: func(env retrievers.Env, _ *settings.Spec) (retrievers.Retriever, error) {
			return longestFirst{env.Stages}, nil
		},
	})
	if err := runConfig("testdata/stage.toml", registry); err != nil {
		log.Fatal(err)
	}
	// Output:
	// reading the corpus
	// longest-first depth=1: MRR 0.50
	// longest-first depth=3: MRR 0.75
}
