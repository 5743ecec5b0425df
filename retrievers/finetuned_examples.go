package retrievers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
)

// textsAtOnce is how many of a ranking's texts are read at a time, while hard negatives are still wanted.
const textsAtOnce = 32

// A miner makes the examples of a bi-encoder or a cross-encoder: each relevant document of a training
// query, with the best-ranked documents that are not relevant (Karpukhin et al., 2020).
type miner struct {
	env   Env
	model string // its name
	kind  endpoint.Ranker

	queryPrefix, documentPrefix string

	negatives     Retriever // nil if there are no hard negatives
	negativesSpec *settings.Spec
	count         int // for each relevant document
}

// newMiner returns the miner for a fine-tuned model of the retriever with the given spec.
func newMiner(env Env, retriever, tuned *settings.Spec, kind endpoint.Ranker) (*miner, error) {
	m := &miner{
		env: env, model: tuned.Name, kind: kind, negativesSpec: tuned.Spec(training.Negatives),
		queryPrefix: retriever.Text("query_prefix"), documentPrefix: retriever.Text("document_prefix"),
	}
	usual := 1
	if kind == endpoint.CrossEncoder {
		usual = 4
	}
	m.count = cmp.Or(tuned.Int(training.NegativeCount), usual)
	if m.negativesSpec == nil {
		if kind == endpoint.CrossEncoder {
			return nil, fmt.Errorf(`a cross-encoder learns from hard negatives: name the retriever whose rankings it will reorder, `+
				`as in %s = "bm25"`, training.Negatives)
		}
		return m, nil
	}
	var err error
	m.negatives, err = env.Retriever(m.negativesSpec)
	if err != nil {
		return nil, fmt.Errorf("key %q: %w", training.Negatives, err)
	}
	return m, nil
}

// A minedQuery is a training query as the retriever would get it, with its documents.
type minedQuery struct {
	query                Query
	positives, negatives []endpoint.Document
}

func (m *miner) examples(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
	queries := make([]minedQuery, len(items))
	err := ask.EachRow(ctx, items, func(ctx context.Context, i int) (err error) {
		queries[i], err = m.withPositives(ctx, items[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	relevant := map[string][]endpoint.Document{} // by the query's text, which several rows may have
	for _, q := range queries {
		relevant[q.query.Text] = append(relevant[q.query.Text], q.positives...)
	}
	err = ask.EachRow(ctx, items, func(ctx context.Context, i int) (err error) {
		q := &queries[i]
		q.negatives, err = m.mine(ctx, q.query, m.count*len(q.positives), relevant[q.query.Text])
		return err
	})
	if err != nil {
		return nil, err
	}

	var examples []models.Example
	for _, q := range queries {
		examples = append(examples, m.contrasts(q)...)
	}
	if len(examples) == 0 {
		lacking := "a relevant document that its corpus holds"
		if slices.ContainsFunc(queries, func(q minedQuery) bool { return len(q.positives) > 0 }) {
			lacking = fmt.Sprintf("a document that %s finds and that is not relevant", training.Negatives)
		}
		return nil, fault.Inputf("model %q has nothing to learn from: none of %d queries has %s", m.model, len(items), lacking)
	}
	return examples, nil
}

// withPositives returns a row's query with those of its relevant documents that its corpus holds.
func (m *miner) withPositives(ctx context.Context, item datasets.Item) (minedQuery, error) {
	grades := item.Gold.Relevance
	query, err := m.env.AsSearched(ctx, trainingQuery(item.Input))
	if err != nil && models.StatusOf(err).Final() { // its rewriting failed, and will in every run
		return minedQuery{}, nil
	}
	if err != nil || query.Corpus == nil || strings.TrimSpace(query.Text) == "" {
		return minedQuery{}, err
	}
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(grades)), func(id string) bool { return grades[id] <= 0 })
	documents, _, err := lookUp(ctx, m.env, query.Corpus, ids)
	return minedQuery{query: query, positives: m.unseen(documents, map[string]bool{})}, err
}

// mine returns the best-ranked documents that are no copy of a relevant one, or of each other.
func (m *miner) mine(ctx context.Context, query Query, wanted int, relevant []endpoint.Document) ([]endpoint.Document, error) {
	if m.negatives == nil || wanted == 0 {
		return nil, nil
	}
	hits, err := m.negatives.Search(ctx, query)
	if err != nil && models.StatusOf(err).Final() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, document := range relevant {
		seen[document.Group] = true
	}
	var negatives []endpoint.Document
	for some := range slices.Chunk(hits, textsAtOnce) {
		documents, err := Texts(ctx, m.env, m.negativesSpec, query, some)
		if err != nil {
			return nil, err
		}
		negatives = append(negatives, m.unseen(documents, seen)...)
		if len(negatives) >= wanted {
			return negatives[:wanted], nil
		}
	}
	return negatives, nil
}

// unseen returns the documents whose groups are not yet in seen, and adds those. It leaves out blank ones.
// Texts are of one group if they differ only in case, spacing and punctuation.
func (m *miner) unseen(documents []datasets.Document, seen map[string]bool) []endpoint.Document {
	var kept []endpoint.Document
	for _, document := range documents {
		group := digest.Of(wording.Bare(wording.Loosen(document.Text)))[:16]
		if !seen[group] && strings.TrimSpace(document.Text) != "" {
			seen[group] = true
			kept = append(kept, endpoint.Document{Text: m.documentPrefix + document.Text, Group: group})
		}
	}
	return kept
}

// contrasts returns an example for each of a query's positives, which take its negatives in turn.
// If there are too few to go round, they share them.
func (m *miner) contrasts(q minedQuery) []models.Example {
	if len(q.negatives) == 0 && m.kind == endpoint.CrossEncoder {
		return nil
	}
	var examples []models.Example
	for i, positive := range q.positives {
		contrast := &endpoint.Contrast{Query: m.queryPrefix + q.query.Text, Positive: positive}
		for j := range min(m.count, len(q.negatives)) {
			contrast.Negatives = append(contrast.Negatives, q.negatives[(i*m.count+j)%len(q.negatives)])
		}
		examples = append(examples, models.Example{Contrast: contrast})
	}
	return examples
}
