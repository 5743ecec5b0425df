package checks

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed judge.tmpl
var judgePrompt string

const judgeSchema = `{"type":"object","properties":{"supported":{"type":"boolean"}},"required":["supported"],"additionalProperties":false}`

type judgeView struct{ Source, Text string }

func judgeCheck() runners.CheckDefinition {
	return runners.CheckDefinition{
		Name: "judge",
		Help: "the share of predictions that their source supports, in a chat model's judgment",
		Keys: append(
			[]settings.Key{{Name: "model", Kind: settings.Model, Required: true, Help: "the chat model to ask"}},
			models.PromptKeys(settings.Key{
				Name: "prompt", Kind: settings.Prompt, Default: judgePrompt, Help: "a template to use in place of the built-in one",
			})...,
		),
		Build: newJudge,
	}
}

func newJudge(env runners.Env, spec *settings.Spec) (runners.Check, error) {
	model, err := env.Models.Model(spec.Spec("model"))
	if err != nil {
		return nil, err
	}
	if err := env.Models.CheckChat(spec.Spec("model")); err != nil {
		return nil, err
	}
	form, err := models.NewForm(spec, "prompt", json.RawMessage(judgeSchema))
	if err != nil {
		return nil, err
	}
	prompt, err := parseJudgePrompt(spec.Source("prompt"))
	return func(ctx context.Context, source, text string) (float64, error) {
		messages, err := prompt.RenderContext(ctx, judgeView{source, text})
		if err != nil {
			return 0, err
		}
		request := models.Request{Step: "check", Messages: messages, Schema: form.Schema(json.RawMessage(judgeSchema))}
		reply, err := form.Answer(model.Chat(ctx, request))
		if err != nil {
			return 0, err
		}
		answer, err := reply.Label([]string{"true", "false", "yes", "no"}, "supported")
		if answer == "true" || answer == "yes" {
			return 1, nil
		}
		return 0, err
	}, err
}

// parseJudgePrompt refuses a prompt that leaves out either text.
func parseJudgePrompt(source settings.Source) (*models.Prompt, error) {
	prompt, err := models.ParsePrompt(source, judgeView{"a", "b"})
	if err != nil {
		return nil, err
	}
	var chats [3][]models.Message
	for i, view := range []judgeView{{"a", "b"}, {"c", "b"}, {"a", "c"}} {
		if chats[i], err = prompt.Render(view); err != nil {
			return nil, err
		}
	}
	if slices.Equal(chats[0], chats[1]) || slices.Equal(chats[0], chats[2]) {
		return nil, fmt.Errorf("prompt %s must show both {{.Source}} and {{.Text}}", source.Name)
	}
	return prompt, nil
}
