// Package prompting is what every prompted method shares: choosing examples,
// fitting them into the model's context, and asking.
package prompting

import (
	"cmp"
	"context"
	"encoding/json"
	"sort"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/runners/internal/teaching"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A Question is the part of a prompted step that belongs to its task.
type Question struct {
	Step   string
	Schema json.RawMessage // the built-in one; nil if the answer is bare text

	// View returns what the template sees. Examples come in the order to show.
	View func(in datasets.Input, examples []datasets.Item) any

	// Answer returns the reply that an item's gold calls for, which a
	// fine-tuned model is taught. It is empty for an item without gold.
	Answer func(item datasets.Item) string

	// OfLabel marks a question whose answer comes of an item's label, and not of its gold text.
	OfLabel bool

	// Complete, if set, gives a training item what it lacks to be shown or
	// taught, such as its evidence. Of its trace, only the calls are kept.
	Complete func(ctx context.Context, item datasets.Item) (datasets.Item, error)
}

// A Prompter puts one question to one model.
type Prompter struct {
	speaker
	question Question
	spec     *settings.Spec
	prompt   *models.Prompt
	form     models.Form
	choose   chooser // nil for zero-shot
}

// New returns the prompter for a spec that has the keys of Keys.
func New(env runners.Env, spec *settings.Spec, question Question) (*Prompter, error) {
	p := &Prompter{question: question, spec: spec}
	var err error
	var lesson training.Lesson
	if question.Answer != nil {
		lesson.Examples = p.chains
	}
	if p.speaker, err = newSpeaker(env, spec.Spec("model"), lesson); err != nil {
		return nil, err
	}
	if p.prompt, err = checkedPrompt(spec.Source("prompt"), question, spec.Text("prompting") != zeroShot); err != nil {
		return nil, err
	}
	if p.form, err = models.NewForm(spec, "prompt", question.Schema); err != nil {
		return nil, err
	}
	p.choose, err = newChooser(env, spec, question)
	return p, err
}

// chains returns each item as a chat: the prompt, and the answer wanted. The
// prompt has no examples, so one training serves every way of choosing them.
func (p *Prompter) chains(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
	return teaching.Examples(ctx, items, func(ctx context.Context, item datasets.Item) (*models.Example, error) {
		item, err := p.complete(ctx, item)
		if err != nil {
			return nil, err
		}
		answer := p.question.Answer(item)
		messages, err := p.prompt.RenderContext(ctx, p.question.View(item.Input, nil))
		if err != nil || answer == "" {
			return nil, err
		}
		return &models.Example{Messages: append(messages, models.Message{Role: "assistant", Content: answer})}, nil
	})
}

func (p *Prompter) complete(ctx context.Context, item datasets.Item) (datasets.Item, error) {
	if p.question.Complete == nil {
		return item, nil
	}
	aside, record := trace.Start(ctx)
	item, err := p.question.Complete(aside, item)
	trace.AddCalls(ctx, record.Calls...)
	return item, err
}

// Ask puts the question about one input.
func (p *Prompter) Ask(ctx context.Context, in datasets.Input) (models.Reply, error) {
	posed, err := p.Pose(ctx, in)
	if err != nil {
		return models.Reply{}, err
	}
	return posed.Ask(ctx)
}

// A Posed question is ready to be asked, once or with several seeds.
type Posed struct {
	models.Request
	speaker speaker
	form    models.Form
	awaited error // set if the examples are stand-ins
}

// Ask sends the request.
func (q Posed) Ask(ctx context.Context) (models.Reply, error) {
	reply, err := q.form.Answer(q.speaker.chat(ctx, q.Request))
	return reply, cmp.Or(q.awaited, err)
}

// Pose chooses the input's examples, records them, and words the question.
func (p *Prompter) Pose(ctx context.Context, in datasets.Input) (Posed, error) {
	model, err := p.model(ctx)
	if err != nil && !Awaited(err) {
		return Posed{}, err
	}
	examples, awaited := p.examples(ctx, in)
	if Awaited(awaited) {
		trace.Guess(ctx) // no call will be made, but a plan needs to count the one that would be
	} else if awaited != nil {
		return Posed{}, awaited
	}

	messages, kept, err := p.fit(ctx, model, in, examples)
	if err != nil {
		return Posed{}, err
	}
	if p.choose != nil && awaited == nil {
		p.record(ctx, in, examples[:kept], len(examples)-kept)
	}
	request := models.Request{Step: p.question.Step, Messages: messages, Schema: p.form.Schema(p.question.Schema)}
	return Posed{request, p.speaker, p.form, awaited}, nil
}

func (p *Prompter) record(ctx context.Context, in datasets.Input, shown []neighbours.Neighbour, dropped int) {
	if p.question.OfLabel {
		neighbours.RecordLabels(ctx, in, shown)
	} else {
		neighbours.Record(ctx, in, shown)
	}
	if dropped > 0 {
		trace.Count(ctx, "dropped-examples", dropped)
		trace.Warn(ctx, "the least similar or last listed examples were dropped to fit the context window or budget")
	}
}

// examples returns the input's examples, complete, in the order of a chooser.
func (p *Prompter) examples(ctx context.Context, in datasets.Input) ([]neighbours.Neighbour, error) {
	if p.choose == nil {
		return nil, nil
	}
	examples, awaited := p.choose(ctx, in)
	if awaited != nil && !Awaited(awaited) {
		return nil, awaited
	}
	for i := range examples {
		var err error
		if examples[i].Item, err = p.complete(ctx, examples[i].Item); Awaited(err) {
			awaited = err
		} else if err != nil {
			return nil, err
		}
	}
	return examples, awaited
}

// fit renders the prompt with as many of the examples as the budget and the
// model, if it is known yet, have room for.
func (p *Prompter) fit(
	ctx context.Context, model *models.Model, in datasets.Input, examples []neighbours.Neighbour,
) (messages []models.Message, kept int, err error) {
	render := func(n int) ([]models.Message, error) {
		return p.prompt.RenderContext(ctx, p.question.View(in, arranged(examples[:n], in, p.spec)))
	}
	fits := func(messages []models.Message) bool {
		return (model == nil || model.Fits(messages)) && (!p.spec.Has("context_budget") || tokens(messages) <= p.spec.Int("context_budget"))
	}
	if messages, err = render(len(examples)); err != nil || len(examples) == 0 || fits(messages) {
		return messages, len(examples), err
	}
	kept = sort.Search(len(examples)-1, func(n int) bool {
		longer, err := render(n + 1)
		return err != nil || !fits(longer)
	})
	messages, err = render(kept)
	return messages, kept, err
}

// tokens estimates the text of a prompt.
func tokens(messages []models.Message) int {
	total := 0
	for _, message := range messages {
		total += models.EstimateTokens(message.Content)
	}
	return total
}
