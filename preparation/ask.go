package preparation

import (
	"context"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// askKeys returns the keys of a step that prompts a model.
func askKeys(prompt string) []settings.Key {
	model := settings.Key{Name: "model", Kind: settings.Model, Required: true, Help: "the [models] table of the chat model to ask"}
	return append([]settings.Key{model}, models.PromptKeys(settings.Key{
		Name: "prompt", Kind: settings.Prompt, Default: prompt, Help: "a template to use in place of the built-in one",
	})...)
}

// An asker renders a step's prompt with a view, and returns the model's reply.
type asker func(ctx context.Context, view any) (models.Reply, error)

// newAsker takes a request that has the step's name and its built-in schema.
func newAsker(env Env, spec *settings.Spec, request models.Request, sample any) (asker, error) {
	model, err := env.Models.Model(spec.Spec("model"))
	if err != nil {
		return nil, err
	}
	prompt, err := models.ParsePrompt(spec.Source("prompt"), sample)
	if err != nil {
		return nil, err
	}
	form, err := models.NewForm(spec, "prompt", request.Schema)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, view any) (models.Reply, error) {
		messages, err := prompt.RenderContext(ctx, view)
		if err != nil {
			return models.Reply{}, err
		}
		return form.Answer(model.Chat(ctx, models.Request{Step: request.Step, Messages: messages, Schema: form.Schema(request.Schema)}))
	}, model.CheckChat()
}
