package prompting

import (
	"context"
	"encoding/json"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/rehearsal"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/teaching"
	"github.com/claimgrid/claimgrid/settings"
)

// A Step is a later call of a method: it has a prompt of its own and no examples.
type Step struct {
	// Temperature replaces the model's own when it is not nil.
	Temperature *float64

	name    string
	speaker speaker
	prompt  *models.Prompt
	form    models.Form
	schema  json.RawMessage // the built-in one
}

// Then returns a step that asks the prompter's model, with the prompt of another
// of its spec's keys. That is tried on sample.
func (p *Prompter) Then(name, promptKey string, schema json.RawMessage, sample any) (*Step, error) {
	prompt, err := models.ParsePrompt(p.spec.Source(promptKey), sample)
	if err != nil {
		return nil, err
	}
	form, err := models.NewForm(p.spec, promptKey, schema)
	return &Step{name: name, speaker: p.speaker, prompt: prompt, form: form, schema: schema}, err
}

// Use makes the step ask another model.
func (s *Step) Use(env runners.Env, model *settings.Spec) (err error) {
	s.speaker, err = newSpeaker(env, model, training.Lesson{})
	return err
}

// Ask renders the step's prompt with view, and asks.
func (s *Step) Ask(ctx context.Context, view any) (models.Reply, error) {
	return s.AskFor(ctx, view, s.schema)
}

// AskFor is Ask with a built-in schema that suits this view.
func (s *Step) AskFor(ctx context.Context, view any, schema json.RawMessage) (models.Reply, error) {
	messages, err := s.prompt.RenderContext(ctx, view)
	if err != nil {
		return models.Reply{}, err
	}
	request := models.Request{Step: s.name, Messages: messages, Schema: s.form.Schema(schema), Temperature: s.Temperature}
	return s.form.Answer(s.speaker.chat(ctx, request))
}

// A speaker is a chat model, which may have to be trained first.
type speaker struct {
	name  string
	model training.Handle
}

func newSpeaker(env runners.Env, spec *settings.Spec, lesson training.Lesson) (speaker, error) {
	model, err := env.Model(spec, lesson)
	if err != nil {
		return speaker{}, err
	}
	return speaker{spec.Name, model}, env.Models.CheckChat(spec)
}

func (s speaker) chat(ctx context.Context, request models.Request) (models.Reply, error) {
	model, err := s.model(ctx)
	if err != nil {
		return models.Reply{}, teaching.Awaited(ctx, err, request.Step, s.name)
	}
	reply, err := model.Chat(ctx, request)
	if rehearsal.HasStandIns(ctx) && !fault.EndsRun(err) {
		return models.Reply{}, models.Failf(models.NotCached, "the prompt may change once the data is prepared")
	}
	return reply, err
}

// Awaited reports the failure of a call that a plan counts and does not make.
// A method with further steps then calls trace.Guess and goes on with a
// stand-in, as far as any reply could lead it.
func Awaited(err error) bool { return models.StatusOf(err) == models.NotCached }
