package preparation

import (
	"context"
	_ "embed"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed flag.tmpl
var flagPrompt string

// flagStep is the second part of the clean-up of Sawiński, Węcel and Księżniak (2025).
func flagStep() Definition {
	return Definition{
		Name: "flag",
		Help: "drops a row if a model finds that its claim differs in meaning, leans on missing media or adds facts, " +
			"or if the model or a content filter refuses it",
		Keys: append(ask.Keys(flagPrompt), settings.Key{
			Name: "unreadable", Kind: settings.Text, Default: "keep", Choices: []string{"keep", "drop"},
			Help: "what becomes of a row that is too long for the model, or whose reply is cut off or can't be read",
		}),
		Result: "cleaned", ReadsGold: true,
		Build: buildFlag,
		MaxCalls: func(spec *settings.Spec, row datasets.Item) models.MaxCalls {
			return models.MaxChats(1, spec.Spec("model"), models.EstimateTokens(spec.Source("prompt").Text+row.Input.Text+row.Gold.Text))
		},
	}
}

type flagView struct {
	Post, Claim, Language string
	ask.Named
}

func buildFlag(env Env, spec *settings.Spec) (Step, error) {
	if err := needReferences(env); err != nil {
		return nil, err
	}
	asker, err := env.Asker(spec, ask.Question{Step: "flag", Sample: flagView{}, Schema: schema.Object(
		schema.Key("mismatch", schema.Boolean()), schema.Key("needs_media", schema.Boolean()), schema.Key("unsupported", schema.Boolean()),
	)})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, row datasets.Item) (datasets.Item, error) {
		flags, err := askFlags(ctx, asker, row)
		status := models.StatusOf(err)
		switch {
		case len(flags) > 0:
			return row, Drop(flags[0], "flagged as "+strings.Join(flags, ", "))
		case !status.Final(): // a rerun may differ, so this must not decide whether the row stays
			return row, err
		case status == models.Refused, status == models.Filtered, err != nil && spec.Text("unreadable") == "drop":
			return row, Drop(string(status), err.Error())
		case err != nil:
			trace.Warn(ctx, "step flag kept rows unchecked, with the status "+string(status))
		}
		return row, nil
	}, nil
}

// askFlags returns the reasons for which the model would drop a row.
func askFlags(ctx context.Context, asker ask.Asker, row datasets.Item) ([]string, error) {
	reply, err := asker.Ask(ctx, flagView{row.Input.Text, row.Gold.Text, row.Input.LanguageName(), ask.FieldsOf(row.Input.Fields)})
	if err != nil {
		return nil, err
	}
	var answer struct {
		Mismatch    *bool `json:"mismatch"`
		NeedsMedia  *bool `json:"needs_media"`
		Unsupported *bool `json:"unsupported"`
	}
	if err := reply.JSON(&answer); err != nil {
		return nil, err
	}
	var flags []string
	for _, flag := range []struct {
		raised *bool
		reason string
	}{{answer.Mismatch, "mismatch"}, {answer.NeedsMedia, "needs-media"}, {answer.Unsupported, "unsupported"}} {
		if flag.raised == nil {
			return nil, models.Failf(models.Unreadable, `the reply's JSON lacks one of "mismatch", "needs_media" and "unsupported"`)
		}
		if *flag.raised {
			flags = append(flags, flag.reason)
		}
	}
	return flags, nil
}
