package justify

import (
	"context"
	"errors"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/argument"
	"github.com/claimgrid/claimgrid/runners/evidence"
	"github.com/claimgrid/claimgrid/settings"
)

func extractiveMethod() runners.Definition {
	keys := append([]settings.Key{
		{Name: "nli", Kind: settings.Model, Required: true, Help: "the NLI model that relates each sentence to the claim"},
		premisesKey(3),
		{
			Name: "partial_from", Kind: settings.Float, Default: 0.2, Range: settings.Between(0, 1),
			Help: "the probability of entailment or contradiction from which a sentence is a premise",
		},
		{
			Name: "full_from", Kind: settings.Float, Default: 0.8, Range: settings.Between(0, 1),
			Help: "the probability from which its relation is no longer partial",
		},
	}, extractorKeys(10, "how many of the sentences most like the claim the model reads")...)
	return style{
		name:  "extractive",
		help:  "quotes the sentences that an NLI model finds to support or attack the claim most",
		keys:  keys,
		build: newExtractive,
		maxCalls: func(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			sentences := min(spec.Int("sentences"), mostSentences(spec, in))
			return evidence.MaxCalls(env, spec, in).Plus(extractorCalls(spec, in), models.MaxTexts(sentences, spec.Spec("nli"), 2*sentenceTokens))
		},
	}.definition()
}

type extractive struct {
	extractor
	nli           *models.Model
	most          int
	partial, full float64
}

func newExtractive(env runners.Env, spec *settings.Spec) (_ summariser, err error) {
	m := extractive{most: spec.Int("premises"), partial: spec.Float("partial_from"), full: spec.Float("full_from")}
	if m.partial > m.full {
		return nil, errors.New(`key "partial_from" is above "full_from": a partial relation is the weaker one`)
	}
	m.extractor, err = newExtractor(env, spec)
	if err != nil {
		return nil, err
	}
	m.nli, err = env.Models.Model(spec.Spec("nli"))
	return m.summarise, err
}

func (m extractive) summarise(ctx context.Context, in datasets.Input) (answers.Prediction, error) {
	sentences, err := m.extract(ctx, in)
	if err != nil {
		return answers.Prediction{}, err
	}
	pairs := make([]models.Pair, len(sentences))
	for i, sentence := range sentences {
		pairs[i] = models.Pair{First: sentence.Text, Second: in.Text}
	}
	entailments, err := m.nli.Entail(ctx, "relate", pairs)
	if err != nil {
		return answers.Prediction{}, err
	}
	var premises []answers.Premise
	var strengths []float64
	for i, e := range entailments {
		if strength := max(e.Entails, e.Contradicts); strength >= m.partial {
			premises = append(premises, answers.Premise{Text: sentences[i].Text, Relation: m.relation(e), Source: sentences[i].ID})
			strengths = append(strengths, strength)
		}
	}
	return structured(ctx, best(m.most, premises, strengths), true), nil
}

func (m extractive) relation(e models.Entailment) string {
	supports := e.Entails >= e.Contradicts
	switch {
	case supports && e.Entails >= m.full:
		return argument.Supports
	case supports:
		return argument.PartiallySupports
	case e.Contradicts >= m.full:
		return argument.Attacks
	}
	return argument.PartiallyAttacks
}
