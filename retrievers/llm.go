package retrievers

import (
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// llmKeys returns the keys of every LLM ranker, followed by one ranker's own.
func llmKeys(prompt string, own ...settings.Key) []settings.Key {
	model := settings.Key{Name: "model", Kind: settings.Model, Required: true, Help: "the chat model"}
	prompting := models.PromptKeys(settings.Key{Name: "prompt", Kind: settings.Prompt, Default: prompt, Help: "the prompt's template"})
	return slices.Concat([]settings.Key{model}, prompting, []settings.Key{
		{
			Name: "passage_length", Kind: settings.Int, Default: 2000, Range: settings.AtLeast(1),
			Help: "the most characters of a document that the model is shown",
		},
		{
			Name: "max_candidates", Kind: settings.Int, Default: 1000, Range: settings.AtLeast(1), Operational: true,
			Help: "stop the run if a query has more documents to rank than this",
		},
	}, own)
}

// An llmRanker has a chat model order a query's candidates. Its strategy is
// all that differs between the listwise, pointwise and pick rankers.
type llmRanker struct {
	env           Env
	method        string
	passageLength int
	maxCandidates int
	strategy      llmStrategy
}

// An llmStrategy ranks one or more candidates, given in their prior order.
type llmStrategy interface {
	rank(ctx context.Context, query Query, candidates []datasets.Document) ([]answers.Hit, error)
}

func newLLMRanker(env Env, spec *settings.Spec, strategy llmStrategy) *llmRanker {
	return &llmRanker{env, spec.Type, spec.Int("passage_length"), spec.Int("max_candidates"), strategy}
}

func (r *llmRanker) Search(ctx context.Context, query Query) ([]answers.Hit, error) {
	trace.Count(ctx, "repairs", 0)
	candidates, err := r.candidates(ctx, query)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	query.Text = wording.OneLine(query.Text)
	for i, candidate := range candidates {
		text := wording.OneLine(candidate.Text)
		if runes := []rune(text); len(runes) > r.passageLength {
			text = string(runes[:r.passageLength])
			trace.Warn(ctx, fmt.Sprintf("%s: documents were cut to passage_length, %d characters", r.method, r.passageLength))
		}
		candidates[i].Text = text
	}
	hits, err := r.strategy.rank(ctx, query, slices.Clone(candidates))
	if err == nil && len(candidates) > 1 && slices.EqualFunc(hits, candidates[:len(hits)], sameDocument) {
		// A weak model echoes the order shown, which needs no repair and earns the first stage's score.
		trace.Warn(ctx, "the model left the documents in their prior order")
	}
	return hits[:min(query.Limit, len(hits))], err
}

func sameDocument(hit answers.Hit, document datasets.Document) bool { return hit.ID == document.ID }

// candidates returns the documents to rank: those of a first stage, or else the
// whole corpus, of which no more is read than it takes to find it too large.
func (r *llmRanker) candidates(ctx context.Context, query Query) ([]datasets.Document, error) {
	if query.Corpus == nil {
		return nil, noCorpusError()
	}
	if len(query.Among) > r.maxCandidates {
		return nil, fault.Inputf(`%s would send %d documents to the model for one query, and max_candidates is %d: lower the "top" of rerank, or raise max_candidates`,
			r.method, len(query.Among), r.maxCandidates)
	}
	if query.Among != nil {
		return documentsAmong(ctx, r.env, query)
	}
	var all []datasets.Document
	for document, err := range query.Corpus.Documents {
		if err != nil {
			return nil, err
		}
		if all = append(all, document); len(all) > r.maxCandidates {
			return nil, fault.Inputf(`%s would send all of %s, over %d documents, to the model for each query: make it the "second" of a rerank, or raise max_candidates`,
				r.method, query.Corpus.Name, r.maxCandidates)
		}
	}
	return all, nil
}

// A judge is a chat model with the prompt that it is asked by. Its answer is one field of a JSON object.
type judge struct {
	model  *models.Model
	prompt *models.Prompt
	form   models.Form
	field  string
}

// newJudge checks the prompt against sample, a value of the type that it will be given.
func newJudge(env Env, spec *settings.Spec, field string, sample any) (judge, error) {
	prompt, err := models.ParsePrompt(spec.Source("prompt"), sample)
	if err != nil {
		return judge{}, err
	}
	form, err := models.NewForm(spec, "prompt", objectSchema(field, "{}"))
	if err != nil {
		return judge{}, err
	}
	model, err := env.Models.Model(spec.Spec("model"))
	if err != nil {
		return judge{}, err
	}
	return judge{model, prompt, form, field}, model.CheckChat()
}

// ask renders the prompt with data. The built-in schema holds the judge's field to valueSchema.
func (j judge) ask(ctx context.Context, step string, data any, valueSchema string) (models.Reply, error) {
	messages, err := j.prompt.RenderContext(ctx, data)
	if err != nil {
		return models.Reply{}, err
	}
	request := models.Request{Step: step, Messages: messages, Schema: j.form.Schema(objectSchema(j.field, valueSchema))}
	return j.form.Answer(j.model.Chat(ctx, request))
}

func objectSchema(field, valueSchema string) []byte {
	return fmt.Appendf(nil, `{"type":"object","properties":{%q:%s},"required":[%[1]q],"additionalProperties":false}`, field, valueSchema)
}
