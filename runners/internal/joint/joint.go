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
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Sources say what a training row's passages are.
type Sources struct {
	Corpus  func(in datasets.Input) *datasets.Corpus    // those that are searched
	Uncut   func(in datasets.Input) *datasets.Corpus    // the documents that Corpus was cut from
	Article func(in datasets.Input) []datasets.Document // those that came with the row
}

// A System is the two models: trained if the config derives the summariser,
// and otherwise as they are. It is safe for concurrent use.
type System struct {
	Summariser ask.Asker

	env       runners.Env
	spec      *settings.Spec
	sources   Sources
	retriever *training.JointRetriever
	nli       *models.Model // nil without the attack loss

	unmatched atomic.Int64 // training rows that the article loss has no article for
}

type promptView struct {
	Claim, Passages string
	ask.Named
}

// viewOf keeps a claim from passing for the place of the passages.
func viewOf(in datasets.Input, passages string) promptView {
	return promptView{strings.ReplaceAll(in.Text, endpoint.PassageSlot, " "), passages, ask.FieldsOf(in.Fields)}
}

// New returns the system for a spec that has Keys.
func New(env runners.Env, spec *settings.Spec, sources Sources) (*System, error) {
	evidence, model := spec.Spec("evidence"), spec.Spec("model")
	if env.RetrieverDefinition(evidence).BuildWith == nil {
		trainable := env.RetrieversThat(func(d retrievers.Definition) bool { return d.BuildWith != nil })
		return nil, fmt.Errorf(`key "evidence": only a retriever of method "%s" can be trained, and this is %q`,
			strings.Join(trainable, `" or "`), evidence.Type)
	}
	summariser, err := parsePrompt(spec)
	if err != nil {
		return nil, err
	}
	base, err := env.Models.Model(evidence.Spec("model"))
	if err != nil {
		return nil, err
	}
	s := &System{
		Summariser: summariser, env: env, spec: spec, sources: sources,
		retriever: &training.JointRetriever{Spec: evidence.Spec("model"), Base: base},
	}
	if training.IsDerived(model) {
		if err := s.readyTraining(); err != nil {
			return nil, err
		}
	}
	s.Summariser.Model, err = env.ChatModel(model, training.Objective{Retriever: s.retriever, Examples: s.examples})
	return s, err
}

// MaxCalls returns the calls of one input: the embedding of the claim, and the summary.
func MaxCalls(spec *settings.Spec, in datasets.Input) models.MaxCalls {
	model, embedder := spec.Spec("model"), spec.Spec("evidence").Spec("model").Name
	if training.IsDerived(model) {
		embedder = model.Name + "/" + endpoint.RetrieverFolder
	}
	claim := models.EstimateTokens(in.Text)
	summary := models.MaxChats(1, model, models.EstimateTokens(spec.Source("prompt").Text)+claim+evidence.Tokens(spec, in))
	return summary.Plus(models.MaxCalls{embedder: {Calls: 1, Tokens: claim}})
}

func (s *System) readyTraining() (err error) {
	if own, other := s.spec.Spec("model"), s.retriever.Spec; own.Type != other.Type {
		return fmt.Errorf(`models %q and %q are trained together, so they need one provider, such as "local"`, own.Name, other.Name)
	}
	s.retriever.Joint, err = objective(s.spec)
	if err == nil && s.retriever.Joint.Attack > 0 {
		s.nli, err = s.env.Models.Model(s.spec.Spec("nli"))
	}
	return err
}

// parsePrompt refuses a template that does not show the passages as they are, since training puts others in their place.
// MustShow would be too weak, since it accepts a template that shortens or rewrites them.
func parsePrompt(spec *settings.Spec) (ask.Asker, error) {
	sample := viewOf(datasets.Input{Text: "claim"}, endpoint.PassageSlot)
	asker, err := ask.Parse(spec, ask.Question{Step: "summary", Sample: sample})
	if err != nil {
		return ask.Asker{}, err
	}
	messages, err := asker.Prompt.Render(sample)
	if err == nil && !slices.ContainsFunc(messages, func(m models.Message) bool { return strings.Contains(m.Content, sample.Passages) }) {
		err = fmt.Errorf("%s never shows the passages: add {{.Passages}}", spec.Source("prompt").Name)
	}
	return asker, err
}

// Search implements retrievers.Retriever.
func (s *System) Search(ctx context.Context, query retrievers.Query) ([]answers.Hit, error) {
	model, err := s.retriever.Model(ctx)
	if err != nil {
		return nil, err
	}
	if n := s.unmatched.Load(); n > 0 {
		trace.Warn(ctx, fmt.Sprintf("%d rows that model %q learnt from have no article, so article_loss passed them over",
			n, s.spec.Spec("model").Name))
	}
	return s.searchWith(ctx, model, query)
}

// searchWith returns as many hits as the query asks for. The retriever's depth bounds only the ranking that is scored.
func (s *System) searchWith(ctx context.Context, model *models.Model, query retrievers.Query) ([]answers.Hit, error) {
	return s.env.RetrieverWith(s.spec.Spec("evidence").With("depth", query.Limit), model).Search(ctx, query)
}

// Summarise returns the summary of passages, which come best first.
func (s *System) Summarise(ctx context.Context, in datasets.Input, passages []string) (string, error) {
	lines := make([]string, len(passages))
	for i, passage := range passages {
		lines[i] = strings.Join(strings.Fields(passage), " ")
	}
	reply, err := s.Summariser.Ask(ctx, viewOf(in, strings.Join(lines, "\n")))
	return reply.Text, err
}
