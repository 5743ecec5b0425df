// Package ask is the one way from a template to a chat model's reply. Methods,
// rankers, steps of preparation and checks all use it, so each of them takes a
// user's prompt, schema and pattern, and a model that is fine-tuned.
package ask

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
)

// Keys returns the keys that a Question reads by default: "model", and "prompt"
// with its "schema" and "pattern".
func Keys(builtInPrompt string) []settings.Key {
	model := settings.Key{Name: "model", Kind: settings.Model, Required: true, Help: "the [models] table of the chat model to ask"}
	prompt := settings.Key{Name: "prompt", Kind: settings.Prompt, Default: builtInPrompt, Help: "a template to use in place of the built-in one"}
	return append([]settings.Key{model}, models.PromptKeys(prompt)...)
}

// Access is how a component reaches the run's models. The Env of each kind of component embeds it.
type Access struct {
	// Models holds the models that need no training. It refuses a fine-tuned one.
	Models *models.Hub

	// Model returns any model of the config, and leaves what is slow to the handle.
	// A fine-tuned model is trained on the examples that the second argument makes.
	// If that makes none, the model is trained on the examples of the config's task.
	Model func(spec *settings.Spec, task training.Lesson) (training.Handle, error)
}

// Untrained returns the access to a hub's own models, for use outside a run.
func Untrained(hub *models.Hub) Access {
	return Access{Models: hub, Model: func(spec *settings.Spec, _ training.Lesson) (training.Handle, error) {
		model, err := hub.Model(spec)
		return training.Ready(model), err
	}}
}

// A Question says what a component asks of a chat model.
type Question struct {
	Step      string          // names the calls in an item's record
	ModelKey  string          // the key that names the model; "model" if empty
	PromptKey string          // the key of the template; "prompt" if empty
	Schema    json.RawMessage // of the reply that the built-in prompt asks for; nil for bare text
	Sample    any             // a view to try the template on, so that a misspelt field costs no call

	// Training makes the examples of a fine-tuned model. It may be left out.
	Training training.Lesson
}

// An Asker puts one question to one model. It is safe for concurrent use, and
// a copy may be changed to vary a call.
type Asker struct {
	Prompt *models.Prompt
	Model  training.Handle

	Step   string
	Schema json.RawMessage // is sent unless the config has its own, or a prompt of its own

	// These go into the models.Request.
	Temperature *float64
	Seed        *int
	Repeat      int

	// OnCutOff, if set, lets a reply that reached max_tokens stand as far as it
	// went, and is called for each such reply.
	OnCutOff func(ctx context.Context)

	form models.Form
}

// Asker checks the keys of a spec that a question names, and returns its asker. It calls no model.
func (a Access) Asker(spec *settings.Spec, question Question) (Asker, error) {
	modelSpec := spec.Spec(cmp.Or(question.ModelKey, "model"))
	model, err := a.Model(modelSpec, question.Training)
	if err != nil {
		return Asker{}, err
	}
	if err := a.Models.CheckChat(modelSpec); err != nil {
		return Asker{}, err
	}
	return Asker{Model: model}.Then(spec, question)
}

// Then returns the asker of another question to the same model, so it reads
// neither the question's ModelKey nor its Training.
func (a Asker) Then(spec *settings.Spec, question Question) (Asker, error) {
	promptKey := cmp.Or(question.PromptKey, "prompt")
	prompt, err := models.ParsePrompt(spec.Source(promptKey), question.Sample)
	if err != nil {
		return Asker{}, err
	}
	form, err := models.NewForm(spec, promptKey, question.Schema)
	if err != nil {
		return Asker{}, err
	}
	return Asker{Prompt: prompt, Model: a.Model, Step: question.Step, Schema: question.Schema, form: form}, nil
}

// Ask renders the template with a view, and returns the model's reply.
func (a Asker) Ask(ctx context.Context, view any) (models.Reply, error) {
	messages, err := a.Prompt.RenderContext(ctx, view)
	if err != nil {
		return models.Reply{}, err
	}
	return a.Send(ctx, messages)
}

// Send is Ask for a prompt that is rendered already.
func (a Asker) Send(ctx context.Context, messages []models.Message) (models.Reply, error) {
	model, err := a.Model(ctx)
	if err != nil {
		return models.Reply{}, err
	}
	reply, err := a.form.Answer(model.Chat(ctx, models.Request{
		Step: a.Step, Messages: messages, Schema: a.form.Schema(a.Schema), Temperature: a.Temperature, Seed: a.Seed, Repeat: a.Repeat,
	}))
	if a.OnCutOff != nil && models.StatusOf(err) == models.CutOff && reply.Text != "" {
		a.OnCutOff(ctx)
		return reply, nil
	}
	if err != nil {
		return models.Reply{}, err
	}
	return reply, nil
}

// Example returns the chat that trains a model to give an answer to a view.
func (a Asker) Example(ctx context.Context, view any, answer string) (models.Example, error) {
	messages, err := a.Prompt.RenderContext(ctx, view)
	if err != nil {
		return models.Example{}, err
	}
	return models.Example{Messages: append(messages, models.Message{Role: "assistant", Content: answer})}, nil
}
