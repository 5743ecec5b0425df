package joint

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/trainingdata"
)

func (s *System) examples(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
	examples, err := trainingdata.Examples(ctx, items, s.example)
	if err == nil && len(examples) == 0 {
		err = fault.Inputf("model %q has nothing to learn from: none of %d rows has a reference summary or a passage judged relevant",
			s.spec.Spec("model").Name, len(items))
	}
	return examples, err
}

// example returns a row's prompt with a slot for passages, its summary, and the
// untrained retriever's candidates for the slot. It is nil if there is no summary to learn.
func (s *System) example(ctx context.Context, item datasets.Item) (*models.Example, error) {
	query, err := s.query(item.Input)
	if err != nil {
		return nil, err
	}
	summary, err := s.target(ctx, item, query)
	if err != nil || summary == "" {
		return nil, err
	}
	dense := s.spec.Spec("evidence")
	hits, err := s.searchWith(ctx, s.retriever.Base, query)
	if err != nil {
		return nil, err
	}
	passages, err := s.texts(ctx, query, hits)
	if err != nil || len(passages) == 0 {
		return nil, err
	}

	search := &endpoint.Retrieval{Query: dense.Text("query_prefix") + query.Text}
	for _, passage := range passages {
		search.Candidates = append(search.Candidates, endpoint.Candidate{Text: passage})
	}
	err = ask.All(
		func() error { return s.rateSimilarity(ctx, search, item.Input, passages) },
		func() error { return s.rateAttackability(ctx, search, query.Text, summary, passages) },
	)
	if err != nil {
		return nil, err
	}
	example, err := s.Summariser.Example(ctx, viewOf(item.Input, endpoint.PassageSlot), summary)
	example.Search = search
	return &example, err
}

func (s *System) query(in datasets.Input) (retrievers.Query, error) {
	query := retrievers.Query{
		ID: in.ID, Text: in.Text, Language: in.Language, Fields: in.Fields, Corpus: s.sources.Corpus(in), Limit: s.spec.Int("candidates"),
	}
	if query.Corpus == nil {
		return query, fault.Inputf("training row %q has no corpus to search: give its dataset one", in.ID)
	}
	return query, nil
}

// target returns the reference summary, or else the documents that are judged
// relevant, those of the highest grade first.
func (s *System) target(ctx context.Context, item datasets.Item, query retrievers.Query) (string, error) {
	if item.Gold.Text != "" {
		return item.Gold.Text, nil
	}
	var judged []answers.Hit
	for _, id := range slices.SortedFunc(maps.Keys(item.Gold.Relevance), naturally) {
		if grade := item.Gold.Relevance[id]; grade > 0 {
			judged = append(judged, answers.Hit{ID: id, Score: float64(grade)})
		}
	}
	slices.SortStableFunc(judged, func(a, b answers.Hit) int { return cmp.Compare(b.Score, a.Score) })
	query.Corpus = cmp.Or(item.Input.Corpus, s.sources.Uncut(item.Input)) // judgments are of whole documents
	texts, err := s.texts(ctx, query, judged)
	return strings.Join(texts, " "), err
}

// naturally puts "a:2" before "a:10".
func naturally(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

func (s *System) texts(ctx context.Context, query retrievers.Query, hits []answers.Hit) ([]string, error) {
	documents, err := retrievers.Texts(ctx, s.env.Env, s.spec.Spec("evidence"), query, hits)
	return evidence.Texts(documents), err
}

// rateSimilarity gives each candidate its cosine with the nearest passage of
// the article. The untrained model measures it, so that training can't lower
// the loss by making all vectors alike.
func (s *System) rateSimilarity(ctx context.Context, search *endpoint.Retrieval, in datasets.Input, passages []string) error {
	if s.retriever.Joint.Article == 0 {
		return nil
	}
	article := s.sources.Article(in)
	search.HasArticle = len(article) > 0
	if !search.HasArticle {
		s.unmatched.Add(1)
		return nil
	}
	texts := append(slices.Clone(passages), evidence.Texts(article)...)
	for i := range texts {
		texts[i] = s.retriever.Joint.DocumentPrefix + texts[i]
	}
	vectors, err := s.retriever.Base.Embed(ctx, models.EmbedRequest{Step: "embed article", Texts: texts})
	if err != nil {
		return err
	}
	for i := range passages {
		nearest := -1.0
		for _, vector := range vectors[len(passages):] {
			nearest = max(nearest, evidence.Cosine(vectors[i], vector))
		}
		search.Candidates[i].Similarity = nearest
	}
	return nil
}

// rateAttackability gives the summary and each candidate the probability that it contradicts the claim.
func (s *System) rateAttackability(ctx context.Context, search *endpoint.Retrieval, claim, summary string, passages []string) error {
	if s.nli == nil {
		return nil
	}
	pairs := []models.Pair{{First: summary, Second: claim}}
	for _, passage := range passages {
		pairs = append(pairs, models.Pair{First: passage, Second: claim})
	}
	judged, err := s.nli.Entail(ctx, "attackability", pairs)
	if err != nil {
		return err
	}
	search.Attackability = judged[0].Contradicts
	for i, one := range judged[1:] {
		search.Candidates[i].Attackability = one.Contradicts
	}
	return nil
}
