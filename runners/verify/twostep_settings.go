package verify

import (
	_ "embed"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed extract.tmpl
var extractPrompt string

func twoStepMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Verify,
		Name: "two-step",
		Help: "has a model extract and label sentences of the evidence, and aggregates their labels",
		Keys: readerKeys(extractPrompt, append([]settings.Key{
			{Name: "sentences", Kind: settings.Int, Default: 3, Range: settings.Between(1, 100), Help: "the most sentences to extract"},
			{
				Name: "ungrounded", Kind: settings.Text, Default: "keep", Choices: []string{"keep", "ignore"},
				Help: "whether a sentence that is not in the evidence has a part in the verdict; it is flagged either way",
			},
		}, aggregationKeys()...)...),
		Build:    newTwoStep,
		MaxCalls: twoStepCalls,
		Evidence: evidence.Use,
	}
}

func newTwoStep(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	r, err := newReader(env, spec)
	if err != nil {
		return nil, err
	}
	m := &twoStep{form: extraction{r.labels, spec.Int("sentences")}, ignoreUngrounded: spec.Text("ungrounded") == "ignore"}
	m.noEvidence, err = noEvidenceLabel(spec, r.labels)
	if err != nil {
		return nil, err
	}
	var decider ask.Asker
	if spec.Text("aggregation") == byModel {
		decider, err = parseVerdictPrompt(spec, r.labels)
		m.aggregate = askForVerdict(&decider, r.labels)
	} else {
		m.aggregate, err = newRule(spec, r.labels, m.noEvidence)
	}
	if err != nil {
		return nil, err
	}

	answer := func(item datasets.Item) string { return m.form.demonstrate(item, m.noEvidence) }
	m.extractor, err = prompting.New(env, spec, prompting.Question{
		Step: "extract", Schema: m.form.schema(), Answer: answer, OfLabel: true, Complete: r.complete,
		View: func(in datasets.Input, examples []datasets.Item) any {
			v := r.view(in, examples, answer)
			v.Sentences = m.form.most
			return v
		},
	})
	if err != nil {
		return nil, err
	}
	decider.Model = m.extractor.Asker.Model
	return r.finder.Before(m), nil
}

func twoStepCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	calls := readerCalls(env, spec, in)
	if spec.Text("aggregation") != byModel {
		return calls
	}
	tokens := models.EstimateTokens(spec.Source("verdict_prompt").Text) + (1+spec.Int("sentences"))*models.EstimateTokens(in.Text)
	return calls.Plus(models.MaxChats(1, spec.Spec("model"), tokens))
}
