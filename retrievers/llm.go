package retrievers

import (
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// llmKeys returns the keys of every LLM ranker, followed by one ranker's own.
func llmKeys(prompt string, own ...settings.Key) []settings.Key {
	passageLength := settings.Key{
		Name: "passage_length", Kind: settings.Int, Default: 2000, Range: settings.AtLeast(1),
		Help: "the most characters of a document that the model is shown",
	}
	return slices.Concat(ask.Keys(prompt), []settings.Key{passageLength, maxCandidatesKey()}, own)
}

// An llmRanker has a chat model order a query's candidates. Its strategy is
// all that differs between the listwise, pointwise and pick rankers.
type llmRanker struct {
	env      Env
	spec     *settings.Spec
	asker    ask.Asker
	strategy llmStrategy
}

type llmStrategy interface {
	// question returns the schema and a sample view of the strategy's prompt.
	question() ask.Question

	// rank ranks one or more candidates, which come in their prior order.
	rank(ctx context.Context, asker ask.Asker, query Query, candidates []datasets.Document) ([]answers.Hit, error)

	// trainingSize returns how many documents to show for a training query with so many relevant ones.
	trainingSize(relevant int) int

	// examples returns the chats that train a model to rank documents by their grades of relevance.
	examples(ctx context.Context, asker ask.Asker, judged judgedQuery) ([]models.Example, error)
}

func newLLMRanker(env Env, spec *settings.Spec, strategy llmStrategy) (Retriever, error) {
	r := &llmRanker{env: env, spec: spec, strategy: strategy}
	question := strategy.question()
	question.Training = training.Objective{Examples: r.trainingExamples}
	var err error
	r.asker, err = env.Asker(spec, question)
	return r, err
}

func (r *llmRanker) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	trace.Count(ctx, "repairs", 0)
	candidates, err := candidatesOf(ctx, r.env, r.spec, query)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	query.Text = wording.OneLine(query.Text)
	if r.shorten(candidates) {
		trace.Warn(ctx, fmt.Sprintf("%s: documents were cut to passage_length, %d characters", r.spec.Type, r.spec.Int("passage_length")))
	}
	hits, err := r.strategy.rank(ctx, r.asker, query, slices.Clone(candidates))
	if err != nil {
		return nil, err
	}
	if len(candidates) > 1 && slices.EqualFunc(hits, candidates[:len(hits)], sameDocument) {
		// A weak model echoes the order shown, which needs no repair and earns the first stage's score.
		trace.Warn(ctx, "the model left the documents in their prior order")
	}
	return hits[:min(query.Limit, len(hits))], nil
}

func sameDocument(hit answers.Hit, document datasets.Document) bool { return hit.ID == document.ID }

// shorten puts each document on one line, so that no text can pass for another
// passage, and cuts it to passage_length. It reports whether any was cut.
func (r *llmRanker) shorten(documents []datasets.Document) (anyCut bool) {
	for i, document := range documents {
		text, cut := cutTo(r.spec.Int("passage_length"), wording.OneLine(document.Text))
		documents[i].Text = text
		anyCut = anyCut || cut
	}
	return anyCut
}

func cutTo(characters int, text string) (kept string, cut bool) {
	if len(text) <= characters {
		return text, false
	}
	runes := []rune(text)
	if len(runes) <= characters {
		return text, false
	}
	return string(runes[:characters]), true
}

// promptTokens is the rough size of an LLM ranker's prompt without its documents. A template may show the query twice.
func promptTokens(spec *settings.Spec, scope Scope) int {
	return models.EstimateTokens(spec.Source("prompt").Text) + 2*models.EstimateTokens(scope.Text)
}
