package verify

import (
	"context"
	_ "embed"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed verdict.tmpl
var verdictPrompt string

type verdictView struct {
	Claim, Language string
	Labels          []string
	Meanings        map[string]string
	Sentences       []finding
	ask.Named
}

func viewVerdict(in datasets.Input, set labelSet, findings []finding) verdictView {
	return verdictView{in.Text, in.LanguageName(), set.labels, set.glosses(), findings, ask.FieldsOf(in.Fields)}
}

func parseVerdictPrompt(spec *settings.Spec, set labelSet) (ask.Asker, error) {
	sample := func(text string) verdictView {
		return viewVerdict(datasets.Input{}, set, []finding{{text, set.labels[0]}})
	}
	return ask.Parse(spec, ask.Question{
		Step: "verdict", PromptKey: "verdict_prompt", Schema: prompting.LabelSchema(set.labels), Sample: sample("one"),
		MustShow: []ask.Part{{One: sample("one"), Other: sample("another"), Complaint: "never shows the sentences: add {{json .Sentences}}"}},
	})
}

// askForVerdict returns the aggregator that has a model weigh the sentences.
func askForVerdict(decider ask.Asker, model training.Handle, set labelSet) aggregator {
	decider.Model = model
	return func(ctx context.Context, in datasets.Input, findings []finding) (string, error) {
		reply, err := decider.Ask(ctx, viewVerdict(in, set, findings))
		if err != nil {
			return "", err
		}
		return reply.Label(set.labels)
	}
}
