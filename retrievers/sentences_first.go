package retrievers

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// forDocuments turns a search for sentences into one for their documents.
func forDocuments(_ context.Context, query Query) (Query, error) {
	if query.Corpus == nil {
		return Query{}, noCorpusError()
	}
	query.Corpus = parentsOf(query.Corpus)
	if query.Among != nil {
		among, seen := []string{}, map[string]bool{}
		for _, id := range query.Among {
			document := datasets.AbstractOf(id)
			if !seen[document] {
				among, seen[document] = append(among, document), true
			}
		}
		query.Among = among
	}
	return query, nil
}

// ofDocuments returns the Env of a retriever of whole documents. If that is tuned or fine-tuned, it learns from judgments of those.
func ofDocuments(env Env) Env {
	inner := env.Within(stages.NewKey("whole documents"), forDocuments)
	if env.UnscoredTrain != nil {
		inner.UnscoredTrain = func() ([]datasets.Item, error) {
			items, err := env.UnscoredTrain()
			return judgedByDocument(items), err
		}
	}
	inner.Model = func(spec *settings.Spec, objective training.Objective) (training.Handle, error) {
		if objective.Ranker != nil {
			ofSentences, ranker := objective.Ranker, *objective.Ranker
			ranker.ExamplesFor = func(tuned *settings.Spec) (training.Examples, error) {
				examples, err := ofSentences.ExamplesFor(tuned)
				return func(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
					return examples(ctx, judgedByDocument(items))
				}, err
			}
			objective.Ranker = &ranker
		}
		return env.Model(spec, objective)
	}
	return inner
}

// judgedByDocument returns the items with each document at the highest grade of its sentences.
func judgedByDocument(items []datasets.Item) []datasets.Item {
	items = slices.Clone(items)
	for i, item := range items {
		grades := map[string]int{}
		for id, grade := range item.Gold.Relevance {
			document := datasets.AbstractOf(id)
			grades[document] = max(grades[document], grade)
		}
		items[i].Gold.Relevance = grades
	}
	return items
}
