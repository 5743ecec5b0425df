// Package justify holds the methods that explain a verdict on a claim, after
// SAFE (Wang, Cabrio and Villata, 2025).
//
// Every method goes one way: find the evidence, summarise it, and give a verdict
// from the claim and the summary alone. They differ in how they summarise.
package justify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/runners/prompting"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// Builtins returns the task's methods.
func Builtins() []runners.Definition {
	own := []runners.Definition{leadMethod(), humanMethod(), cdaeMethod(), extractiveMethod(), jointMethod(), directMethod()}
	return append(own, prompting.Shorthands(datasets.Justify)...)
}

// A summariser fills a prediction's Text, and its Premises if it has any, from
// an input whose Evidence is the passages found. There is at least one.
type summariser func(ctx context.Context, in datasets.Input) (answers.Prediction, error)

// define returns the registry row of a method whose evidence is found in the usual way.
func define(name, help string, keys []settings.Key, build func(runners.Env, *settings.Spec, *evidence.Finder) (summariser, error)) runners.Definition {
	return runners.Definition{
		Task: datasets.Justify, Name: name, Help: help, Keys: slices.Concat(keys, evidence.Keys(), verifierKeys()), Predicts: predicts,
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			finder, err := evidence.New(env, spec)
			if err != nil {
				return nil, err
			}
			summarise, err := build(env, spec, finder)
			if err != nil {
				return nil, err
			}
			return newPipeline(env, spec, finder, summarise)
		},
	}
}

func predicts(spec *settings.Spec) []metrics.Kind {
	kinds := []metrics.Kind{metrics.Text}
	if spec.Has("verify") {
		kinds = append(kinds, metrics.Label)
	}
	if spec.Has("evidence") {
		kinds = append(kinds, metrics.Ranking)
	}
	return kinds
}

type pipeline struct {
	finder    *evidence.Finder
	summarise summariser
	verify    verifier // nil gives no verdict
}

func newPipeline(env runners.Env, spec *settings.Spec, finder *evidence.Finder, summarise summariser) (runners.Method, error) {
	p := &pipeline{finder: finder, summarise: summarise}
	var err error
	p.verify, err = newVerifier(env, spec, p.trainingSummary)
	return finder.Before(p), err
}

// Predict takes an input whose evidence has been found.
func (p *pipeline) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	prediction, err := p.summary(ctx, in)
	if prompting.Awaited(err) && p.verify != nil {
		trace.Guess(ctx)
		_, verdictErr := p.verify(ctx, in, lead(in.Evidence, leadSentences)) // only counted
		return nil, cmp.Or(verdictErr, err)
	}
	if err != nil {
		return nil, err
	}
	if p.verify == nil {
		return runners.One(prediction), nil
	}
	label, err := p.verify(ctx, in, prediction.Text)
	if err != nil {
		return nil, runners.Keep(err, runners.One(prediction))
	}
	prediction.Label = label
	return runners.One(prediction), nil
}

// summary is empty without evidence, since a model could only make it up.
func (p *pipeline) summary(ctx context.Context, in datasets.Input) (answers.Prediction, error) {
	if !slices.ContainsFunc(in.Evidence, func(d datasets.Document) bool { return strings.TrimSpace(d.Text) != "" }) {
		return answers.Prediction{}, nil
	}
	return p.summarise(ctx, in)
}

// trainingSummary makes a training row's summary just as it would an evaluated
// item's, so that a verifier learns from the kind of text that it will read.
func (p *pipeline) trainingSummary(ctx context.Context, in datasets.Input) (string, error) {
	in, awaited := withEvidence(ctx, p.finder, in)
	if awaited != nil && !prompting.Awaited(awaited) {
		return "", awaited
	}
	prediction, err := p.summary(ctx, in)
	return prediction.Text, cmp.Or(awaited, err)
}

// withEvidence gives a training row its passages. Beside an error that a plan
// awaits, they are stand-ins.
func withEvidence(ctx context.Context, finder *evidence.Finder, in datasets.Input) (datasets.Input, error) {
	found, err := finder.Search(ctx, in)
	in.Evidence = found.Documents
	return in, cmp.Or(err, found.Missing)
}
