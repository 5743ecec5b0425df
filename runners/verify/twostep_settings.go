package verify

import (
	_ "embed"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
)

//go:embed extract.tmpl
var extractPrompt string

func twoStepMethod() runners.Definition {
	keys := []settings.Key{
		{Name: "sentences", Kind: settings.Int, Default: 3, Range: settings.Between(1, 100), Help: "the most sentences to extract"},
		{
			Name: "ungrounded", Kind: settings.Text, Default: "keep", Choices: []string{"keep", "ignore"},
			Help: "whether a sentence that is not in the evidence has a part in the verdict; it is flagged either way",
		},
	}
	return reading(runners.Definition{
		Task:     datasets.Verify,
		Name:     "two-step",
		Help:     "has a model extract and label sentences of the evidence, and aggregates their labels",
		Keys:     readerKeys(extractPrompt),
		Build:    newTwoStep,
		MaxCalls: twoStepCalls,
	}, append(keys, aggregationKeys()...)...)
}

// newTwoStep checks the second step before it opens the first, whose training items may cost calls to prepare.
func newTwoStep(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	r, err := newReader(env, spec)
	if err != nil {
		return nil, err
	}
	noEvidence, err := noEvidenceLabel(spec, r.labelSet)
	if err != nil {
		return nil, err
	}
	aggregatorFor, err := parseAggregation(spec, r.labelSet, noEvidence)
	if err != nil {
		return nil, err
	}

	form := extraction{r.labelSet, spec.Int("sentences")}
	answer := func(item datasets.Item) string { return form.demonstrate(item, noEvidence) }
	extractor, err := prompting.New(env, spec, prompting.Question{
		Step: "extract", Schema: form.schema(), Answer: answer, OfLabel: true, CompleteExample: ownEvidenceFirst(env, spec),
		View: func(in datasets.Input, examples []datasets.Item) any {
			v := r.view(in, examples, answer)
			v.Sentences = form.most
			return v
		},
	})
	if err != nil {
		return nil, err
	}
	return &twoStep{
		extractor: extractor, form: form, ignoreUngrounded: spec.Text("ungrounded") == "ignore",
		aggregate: aggregatorFor(extractor.Asker.Model), noEvidence: noEvidence,
	}, nil
}

// parseAggregation checks the settings of the second step, and returns what makes it from the model of the first.
func parseAggregation(spec *settings.Spec, set labelSet, noEvidence string) (func(training.Handle) aggregator, error) {
	if spec.Text("aggregation") == byModel {
		decider, err := parseVerdictPrompt(spec, set)
		return func(model training.Handle) aggregator { return askForVerdict(decider, model, set) }, err
	}
	rule, err := newRule(spec, set, noEvidence)
	return func(training.Handle) aggregator { return rule }, err
}

func twoStepCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	calls := prompting.MaxCalls(env, spec, in)
	if spec.Text("aggregation") != byModel {
		return calls
	}
	tokens := models.EstimateTokens(spec.Source("verdict_prompt").Text) + (1+spec.Int("sentences"))*models.EstimateTokens(in.Text)
	return calls.Plus(models.MaxChats(1, spec.Spec("model"), tokens))
}
