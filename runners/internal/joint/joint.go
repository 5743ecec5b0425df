// Package joint is a dense retriever and a summariser that are trained
// together, as in SAFE (Wang, Cabrio and Villata, 2025). Only training reads a
// claim's article.
package joint

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/teaching"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

const step = "summary"

// Sources say what a training row's passages are.
type Sources struct {
	Corpus  func(ctx context.Context, in datasets.Input) (*datasets.Corpus, error) // nil stands for in.Corpus
	Uncut   func(in datasets.Input) *datasets.Corpus                               // the documents that Corpus was cut from, if it was
	Article func(in datasets.Input) []datasets.Document                            // nil stands for in.Evidence
}

// A System is the two models: trained if the config derives the summariser,
// and otherwise as they are. It is safe for concurrent use.
type System struct {
	env        runners.Env
	spec       *settings.Spec
	sources    Sources
	prompt     *models.Prompt
	summariser training.Handle
	partner    *training.Partner
	nli        *models.Model // nil without the attack loss

	unmatched atomic.Int64 // training rows that the article loss has no article for
}

type promptView struct{ Claim, Passages string }

// New returns the system for a spec that has Keys.
func New(env runners.Env, spec *settings.Spec, sources Sources) (*System, error) {
	evidence, model := spec.Spec("evidence"), spec.Spec("model")
	if evidence.Type != "dense" {
		return nil, fmt.Errorf(`key "evidence": only a retriever of method "dense" can be trained, and this is %q`, evidence.Type)
	}
	s := &System{env: env, spec: spec, sources: sources, partner: &training.Partner{Spec: evidence.Spec("model")}}
	var err error
	if s.prompt, err = checkedPrompt(spec.Source("prompt")); err != nil {
		return nil, err
	}
	if s.partner.Base, err = env.Models.Model(s.partner.Spec); err != nil {
		return nil, err
	}
	if training.IsDerived(model) {
		if err := s.readyTraining(); err != nil {
			return nil, err
		}
	}
	if s.summariser, err = env.Model(model, training.Lesson{Partner: s.partner, Examples: s.examples}); err != nil {
		return nil, err
	}
	return s, env.Models.CheckChat(model)
}

func (s *System) readyTraining() (err error) {
	if own, other := s.spec.Spec("model"), s.partner.Spec; own.Type != other.Type {
		return fmt.Errorf(`models %q and %q are trained together, so they need one provider, such as "local"`, own.Name, other.Name)
	}
	if s.partner.Joint, err = objective(s.spec); err == nil && s.partner.Joint.Attack > 0 {
		s.nli, err = s.env.Models.Model(s.spec.Spec("nli"))
	}
	return err
}

func checkedPrompt(source settings.Source) (*models.Prompt, error) {
	sample := promptView{"claim", endpoint.PassageSlot}
	prompt, err := models.ParsePrompt(source, sample)
	if err != nil {
		return nil, err
	}
	messages, err := prompt.Render(sample)
	if err == nil && !slices.ContainsFunc(messages, func(m models.Message) bool { return strings.Contains(m.Content, sample.Passages) }) {
		err = fmt.Errorf("%s never shows the passages: add {{.Passages}}", source.Name)
	}
	return prompt, err
}

// Search implements retrievers.Retriever.
func (s *System) Search(ctx context.Context, query retrievers.Query) ([]answers.Hit, error) {
	model, err := s.partner.Model(ctx)
	if err != nil {
		return nil, teaching.Awaited(ctx, err, "embed query", s.spec.Spec("model").Name)
	}
	if n := s.unmatched.Load(); n > 0 {
		trace.Warn(ctx, fmt.Sprintf("%d rows that model %q learnt from have no article, so article_loss passed them over", n, s.spec.Spec("model").Name))
	}
	return s.searchWith(ctx, model, query)
}

// searchWith returns as many hits as the query asks for. The retriever's depth bounds only the ranking that is scored.
func (s *System) searchWith(ctx context.Context, model *models.Model, query retrievers.Query) ([]answers.Hit, error) {
	return retrievers.DenseWith(s.env.Env, s.spec.Spec("evidence").With("depth", query.Limit), model).Search(ctx, query)
}

// Summarise returns the summary of passages, which come best first. A summary
// that reaches max_tokens is kept as far as it goes, and counted.
func (s *System) Summarise(ctx context.Context, claim string, passages []string) (string, error) {
	model, err := s.summariser(ctx)
	if err != nil {
		return "", teaching.Awaited(ctx, err, step, s.spec.Spec("model").Name)
	}
	lines := make([]string, len(passages))
	for i, passage := range passages {
		lines[i] = strings.Join(strings.Fields(passage), " ")
	}
	messages, err := s.render(ctx, claim, strings.Join(lines, "\n"))
	if err != nil {
		return "", err
	}
	reply, err := model.Chat(ctx, models.Request{Step: step, Messages: messages})
	if models.StatusOf(err) == models.CutOff && reply.Text != "" {
		trace.Count(ctx, "cut summaries", 1)
		trace.Warn(ctx, "the summary reached max_tokens, and was kept as far as it went")
		err = nil
	}
	return reply.Text, err
}

// render gives the prompt, in which no claim can pass for the place of the passages.
func (s *System) render(ctx context.Context, claim, passages string) ([]models.Message, error) {
	return s.prompt.RenderContext(ctx, promptView{strings.ReplaceAll(claim, endpoint.PassageSlot, " "), passages})
}
