package retrievers

import (
	"context"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
)

// A judgedQuery is a training query with the documents that a ranker is shown for it.
type judgedQuery struct {
	query     Query
	documents []datasets.Document
	grades    map[string]int // by id; a document that is not relevant may have none
}

func (j judgedQuery) grade(i int) int { return max(0, j.grades[j.documents[i].ID]) }

// trainingExamples returns what a fine-tuned ranker learns from: for each training
// query, the documents that are judged relevant among others that are drawn by lot.
func (r *llmRanker) trainingExamples(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
	byRow := make([][]models.Example, len(items))
	err := ask.EachRow(ctx, items, func(ctx context.Context, i int) (err error) {
		byRow[i], err = r.examplesOf(ctx, items[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	all := slices.Concat(byRow...)
	if len(all) == 0 {
		return nil, fault.Inputf("model %q has nothing to learn from as the model of %s: "+
			"none of %d rows has a document that is judged relevant",
			r.spec.Spec("model").Name, r.spec.Type, len(items))
	}
	return all, nil
}

func (r *llmRanker) examplesOf(ctx context.Context, item datasets.Item) ([]models.Example, error) {
	query, err := r.env.AsSearched(ctx, trainingQuery(item.Input))
	if err != nil && models.StatusOf(err).Final() { // its rewriting failed, and will in every run
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	query.Text = wording.OneLine(query.Text)
	documents, err := r.trainingDocuments(ctx, query, item.Gold.Relevance)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	r.shorten(documents)
	return r.strategy.examples(ctx, r.asker, judgedQuery{query, documents, item.Gold.Relevance})
}

// trainingDocuments returns a training query's documents in an order that is drawn
// by lot. It returns none if the query's corpus holds no document that is judged relevant.
func (r *llmRanker) trainingDocuments(ctx context.Context, query Query, grades map[string]int) ([]datasets.Document, error) {
	if query.Corpus == nil {
		return nil, nil
	}
	judged := slices.DeleteFunc(slices.Sorted(maps.Keys(grades)), func(id string) bool { return grades[id] <= 0 })
	relevant, _, err := lookUp(ctx, r.env, query.Corpus, judged)
	if err != nil || len(relevant) == 0 {
		return nil, err
	}
	size := r.strategy.trainingSize(len(relevant))
	for _, document := range relevant[:min(len(relevant), size)] {
		query.Among = append(query.Among, document.ID)
	}

	lot := random{r.env.Stages, 1}
	drawn, err := lot.Search(ctx, Query{ID: query.ID, Text: query.Text, Corpus: query.Corpus, Limit: size})
	if err != nil {
		return nil, err
	}
	for _, hit := range drawn {
		if len(query.Among) < size && grades[hit.ID] <= 0 {
			query.Among = append(query.Among, hit.ID)
		}
	}

	query.Limit = size
	shuffled, err := lot.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	documents, _, err := lookUp(ctx, r.env, query.Corpus, idsOf(shuffled))
	return documents, err
}
