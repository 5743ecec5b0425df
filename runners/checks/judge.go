package checks

import (
	"context"
	_ "embed"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed judge.tmpl
var judgePrompt string

type judgeView struct{ Source, Text string }

func judgeCheck() runners.CheckDefinition {
	return runners.CheckDefinition{
		Name:  "judge",
		Help:  "the share of predictions that their source supports, in a chat model's judgment",
		Keys:  ask.Keys(judgePrompt),
		Build: newJudge,
		MaxCalls: func(spec *settings.Spec, source string) models.MaxCalls {
			return models.MaxChats(1, spec.Spec("model"), models.EstimateTokens(spec.Source("prompt").Text+source))
		},
	}
}

func newJudge(env runners.Env, spec *settings.Spec) (runners.Check, error) {
	const complaint = "must show both {{.Source}} and {{.Text}}"
	sample := judgeView{"a", "b"}
	asker, err := env.Asker(spec, ask.Question{
		Step:   "check",
		Schema: schema.Object(schema.Key("supported", schema.Boolean())),
		Sample: sample,
		MustShow: []ask.Part{
			{One: sample, Other: judgeView{"c", "b"}, Complaint: complaint},
			{One: sample, Other: judgeView{"a", "c"}, Complaint: complaint},
		},
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, source, text string) (float64, error) {
		reply, err := asker.Ask(ctx, judgeView{source, text})
		if err != nil {
			return 0, err
		}
		answer, err := reply.Label([]string{"true", "false", "yes", "no"}, "supported")
		if answer == "true" || answer == "yes" {
			return 1, nil
		}
		return 0, err
	}, nil
}
