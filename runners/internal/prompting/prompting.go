// Package prompting is what every prompted method shares: choosing examples,
// fitting them into the model's context, and asking.
package prompting

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
	"github.com/claimgrid/claimgrid/training"
)

// A Question is the part of a prompted step that belongs to its task.
type Question struct {
	Step   string
	Schema json.RawMessage

	// View returns what the template sees. Examples come least similar first,
	// so that the most similar stands next to the input.
	View func(in datasets.Input, examples []datasets.Item) any

	// Answer returns the reply that an item's gold calls for, which a
	// fine-tuned model is taught. It is empty for an item without gold.
	Answer func(item datasets.Item) string
}

// A Prompter puts one question to one model.
type Prompter struct {
	question Question
	model    training.Handle
	prompt   *models.Prompt

	finder  *neighbours.Finder // nil for zero-shot
	most    int                // examples
	epsilon *float64           // nil unless adaptive
}

// New returns the prompter for a spec that has the keys of Keys.
func New(env runners.Env, spec *settings.Spec, question Question) (*Prompter, error) {
	p := &Prompter{question: question}
	var err error
	var lesson training.Lesson
	if question.Answer != nil {
		lesson.Examples = p.chains
	}
	if p.model, err = env.Model(spec.Spec("model"), lesson); err != nil {
		return nil, err
	}
	if err := env.Models.CheckChat(spec.Spec("model")); err != nil {
		return nil, err
	}
	if p.prompt, err = checkedPrompt(spec.Source("prompt"), question, spec.Text("prompting") != zeroShot); err != nil {
		return nil, err
	}

	switch spec.Text("prompting") {
	case zeroShot:
		return p, nil
	case fixed:
		p.most = spec.Int("k")
	case adaptive:
		if method := spec.Spec("retriever").Type; !slices.Contains(env.Cosine, method) {
			return nil, fmt.Errorf("%s needs a cosine distance, which retriever method %q does not give: use %s",
				adaptive, method, strings.Join(env.Cosine, " or "))
		}
		p.most, p.epsilon = spec.Int("max_examples"), new(spec.Float("epsilon"))
	}
	p.finder, err = neighbours.NewFinder(env, spec)
	return p, err
}

// chains returns each item as a chat: the prompt, and the answer wanted. The
// prompt has no examples, so one training serves every way of choosing them.
func (p *Prompter) chains(_ context.Context, items []datasets.Item) ([]models.Example, error) {
	var chains []models.Example
	for _, item := range items {
		answer := p.question.Answer(item)
		messages, err := p.prompt.Render(p.question.View(item.Input, nil))
		if err != nil {
			return nil, err
		} else if answer != "" {
			chains = append(chains, models.Example{Messages: append(messages, models.Message{Role: "assistant", Content: answer})})
		}
	}
	return chains, nil
}

// Ask puts the question about one input.
func (p *Prompter) Ask(ctx context.Context, in datasets.Input) (models.Reply, error) {
	model, err := p.model(ctx)
	if err != nil {
		return models.Reply{}, err
	}
	examples, missing := p.examples(ctx, in)
	if models.StatusOf(missing) == models.NotCached {
		// No call will be made, but a plan needs to count the one that would be.
		trace.Guess(ctx)
		examples = p.finder.StandIns(in, p.most)
	} else if missing != nil {
		return models.Reply{}, missing
	}

	messages, kept, err := p.fit(model, in, examples)
	if err != nil {
		return models.Reply{}, err
	}
	if p.finder != nil && missing == nil {
		neighbours.Record(ctx, in, examples[:kept])
		if kept < len(examples) {
			trace.Count(ctx, "dropped-examples", len(examples)-kept)
			trace.Warn(ctx, "the least similar examples were dropped to fit the context window")
		}
	}
	reply, err := model.Chat(ctx, models.Request{Step: p.question.Step, Messages: messages, Schema: p.question.Schema})
	return reply, cmp.Or(missing, err)
}

// examples returns the input's examples, most similar first.
func (p *Prompter) examples(ctx context.Context, in datasets.Input) ([]neighbours.Neighbour, error) {
	if p.finder == nil {
		return nil, nil
	}
	found, err := p.finder.Nearest(ctx, in, p.most)
	if p.epsilon != nil {
		// Rounding can lift a cosine just above 1, and no distance is below 0.
		found = slices.DeleteFunc(found, func(n neighbours.Neighbour) bool { return max(0, 1-n.Score) >= *p.epsilon })
	}
	return found, err
}

// fit renders the prompt with as many of the examples as the model has room for.
func (p *Prompter) fit(model *models.Model, in datasets.Input, examples []neighbours.Neighbour) (messages []models.Message, kept int, err error) {
	shown := make([]datasets.Item, len(examples))
	for i, example := range examples {
		shown[len(shown)-1-i] = example.Item
	}
	for {
		messages, err = p.prompt.Render(p.question.View(in, shown))
		if err != nil || len(shown) == 0 || model.Fits(messages) {
			return messages, len(shown), err
		}
		shown = shown[1:]
	}
}
