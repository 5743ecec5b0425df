package preparation

import (
	"context"
	"slices"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// askKeys returns the keys of a step that prompts a model.
func askKeys(prompt string) []settings.Key {
	return []settings.Key{
		{Name: "model", Kind: settings.Model, Required: true, Help: "the [models] table of the chat model to ask"},
		{Name: "prompt", Kind: settings.Prompt, Default: prompt, Help: "a template to use in place of the built-in one"},
	}
}

// An asker renders a step's prompt with a view, and returns the model's reply.
type asker func(ctx context.Context, view any) (models.Reply, error)

func newAsker(env Env, spec *settings.Spec, request models.Request, sample any) (asker, error) {
	model, err := env.Models.Model(spec.Spec("model"))
	if err != nil {
		return nil, err
	}
	prompt, err := models.ParsePrompt(spec.Source("prompt"), sample)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, view any) (reply models.Reply, err error) {
		request := request
		if request.Messages, err = prompt.Render(view); err != nil {
			return reply, err
		}
		return model.Chat(ctx, request)
	}, model.CheckChat()
}

// answered reports whether a call's outcome is the model's last word, which the
// cache keeps. Any other must not decide a row's fate, since a rerun may differ.
func answered(err error) bool {
	return !slices.Contains([]models.Status{models.Errored, models.NotCached, models.Stopped}, models.StatusOf(err))
}
