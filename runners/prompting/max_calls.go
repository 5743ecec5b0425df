package prompting

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/internal/neighbours"
	"github.com/claimgrid/claimgrid/settings"
)

// MaxCalls is the runners.Definition.MaxCalls of a method that asks its prompter once.
// It includes the calls that find the examples and, if the method reads any, the evidence.
func MaxCalls(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
	if evidence.HasKeys(spec) {
		return MaxCallsWith(env, spec, in, evidence.MaxCalls(env, spec, in), evidence.Tokens(spec, in))
	}
	return MaxCallsWith(env, spec, in, nil, 0)
}

// MaxCallsWith is MaxCalls for a method that reworks the evidence before it shows it.
// It takes the calls that yield the evidence of one item, and its rough size.
func MaxCallsWith(env runners.Env, spec *settings.Spec, in datasets.Input, finding models.MaxCalls, evidenceTokens int) models.MaxCalls {
	examples := mostExamples(env, spec)
	tokens := models.EstimateTokens(spec.Source("prompt").Text) + models.EstimateTokens(in.Text) + evidenceTokens
	if examples > 0 {
		tokens += examples * (exampleTokens(env, spec, in) + evidenceTokens)
	}
	if spec.Has("context_budget") {
		tokens = min(tokens, spec.Int("context_budget"))
	}
	return models.MaxChats(1, spec.Spec("model"), tokens).Plus(neighbours.MaxCalls(env, spec, in), finding.Times(1+examples))
}

// mostExamples returns the most examples in one prompt.
func mostExamples(env runners.Env, spec *settings.Spec) int {
	if spec.Has("examples") {
		return len(spec.Texts("examples"))
	}
	// Each way of prompting has only its own of these keys.
	return max(spec.Int("per_class")*max(1, len(env.Labels)), spec.Int("k"), spec.Int("max_examples"))
}

// exampleTokens returns the rough size of an example without its evidence. Similar texts tend
// to be of similar length, so it starts from the larger of the input's and a mean training item's.
// A quarter is added, since a retriever may favour long texts and a plan should err on the high side.
func exampleTokens(env runners.Env, spec *settings.Spec, in datasets.Input) int {
	const framing = 16 // what a template puts around an example and its answer
	own := models.EstimateTokens(in.Text)
	pool, err := env.TrainOn(spec.Texts("examples_from"))
	if err != nil { // Build has reported it
		return own + framing
	}
	text, answer := pool.MeanTokens()
	return (max(own, text)+answer)*5/4 + framing
}
