package preparation

import (
	"context"
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed flag.tmpl
var flagPrompt string

const flagSchema = `{"type":"object","properties":{"mismatch":{"type":"boolean"},"needs_media":{"type":"boolean"},"unsupported":{"type":"boolean"}},` +
	`"required":["mismatch","needs_media","unsupported"],"additionalProperties":false}`

// flagStep is the second part of the clean-up of Sawiński, Węcel and Księżniak (2025).
func flagStep() Definition {
	return Definition{
		Name: "flag",
		Help: "drops a row if a model finds that its claim differs in meaning, leans on missing media or adds facts, or if the model or a content filter refuses it",
		Keys: append(askKeys(flagPrompt), settings.Key{
			Name: "unreadable", Kind: settings.Text, Default: "keep", Choices: []string{"keep", "drop"},
			Help: "what becomes of a row that is too long for the model, or whose reply is cut off or can't be read",
		}),
		Result: "cleaned", ReadsGold: true,
		Build: buildFlag,
	}
}

type flagView struct{ Post, Claim, Language string }

func buildFlag(env Env, spec *settings.Spec) (Step, error) {
	if err := needReferences(env); err != nil {
		return nil, err
	}
	ask, err := newAsker(env, spec, models.Request{Step: "flag", Schema: json.RawMessage(flagSchema)}, flagView{})
	return func(ctx context.Context, row datasets.Item) (datasets.Item, error) {
		reply, err := ask(ctx, flagView{row.Input.Text, row.Gold.Text, languages.Name(row.Input.Language)})
		var flags []string
		if err == nil {
			flags, err = readFlags(reply)
		}
		switch status := models.StatusOf(err); {
		case len(flags) > 0:
			return row, Drop(flags[0], "flagged as "+strings.Join(flags, ", "))
		case !models.Answered(err): // a rerun may differ, so this must not decide the row's fate
			return row, err
		case status == models.Refused, status == models.Filtered, err != nil && spec.Text("unreadable") == "drop":
			return row, Drop(string(status), err.Error())
		case err != nil:
			trace.Warn(ctx, "step flag kept rows unchecked, with the status "+string(status))
		}
		return row, nil
	}, err
}

func readFlags(reply models.Reply) ([]string, error) {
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
		} else if *flag.raised {
			flags = append(flags, flag.reason)
		}
	}
	return flags, nil
}
