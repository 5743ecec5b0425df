package classify

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/classify/internal/entities"
	"github.com/claimgrid/claimgrid/settings"
)

// encoderMethod covers the BERT systems of Frick, Vogel and Choi (2023). Whether
// the model is ready-made, fine-tuned or a soup is set in its own table.
func encoderMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Classify,
		Name: "encoder",
		Help: "answers with the most probable label of a classifier model, fine-tuned or ready-made",
		Keys: append([]settings.Key{
			{Name: "model", Kind: settings.Model, Required: true, Help: "the [models] table of the classifier"},
			{Name: "label_map", Kind: settings.Table, Help: "the dataset's label for each of the model's that is named otherwise"},
			{Name: "entity_tokens", Kind: settings.Bool, Default: false, Help: "whether each named entity is replaced by a token for its group"},
		}, entities.Keys(settings.When{Key: "entity_tokens", Is: []string{"true"}})...),
		Build: newEncoder,
		MaxCalls: func(env runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			return entities.MaxCalls(env, spec, in).Plus(models.MaxTexts(1, spec.Spec("model"), models.EstimateTokens(in.Text)))
		},
	}
}

type encoder struct {
	model  training.Handle
	labels labelMap
	finder *entities.Finder // nil without entity tokens
}

func newEncoder(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	m := new(encoder)
	objective := training.Objective{Classifier: true, Examples: m.examples}
	var err error
	m.labels, err = newLabelMap(spec, classes(env))
	if err != nil {
		return nil, err
	}
	if spec.Bool("entity_tokens") {
		objective.AddedTokens = entities.Tokens()
		m.finder, err = entities.NewFinder(env, spec)
		if err != nil {
			return nil, err
		}
	}
	m.model, err = env.Model(spec.Spec("model"), objective)
	return m, err
}

// classes returns the dataset's labels, sorted. They include the train split's,
// so that a model may have a label which the scored split lacks.
func classes(env runners.Env) []string {
	train, err := env.Train()
	if err != nil { // a ready-made model needs none, and for any other env.Model says what is wrong
		return distinct(env.Labels)
	}
	return distinct(append(labelsOf(train.Items), env.Labels...))
}

func (m *encoder) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	var text string
	var model *models.Model
	err := ask.All(func() (err error) {
		text, err = m.mask(ctx, in.Text)
		return err
	}, func() (err error) {
		model, err = m.model(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	probabilities, err := model.Classify(ctx, step, []string{text})
	if err != nil {
		return nil, err
	}
	prediction, err := m.labels.read(ctx, probabilities[0])
	if err != nil {
		return nil, err
	}
	return runners.One(prediction), nil
}

// mask returns an item's text as the model is to see it.
func (m *encoder) mask(ctx context.Context, text string) (string, error) {
	if m.finder == nil {
		return text, nil
	}
	found, err := m.finder.Find(ctx, text)
	if err != nil {
		return "", err
	}
	entities.Record(ctx, found[0])
	return entities.Mask(text, found[0]), nil
}

func (m *encoder) examples(ctx context.Context, items []datasets.Item) ([]models.Example, error) {
	found := make([][]models.Entity, len(items))
	if m.finder != nil {
		var err error
		found, err = m.finder.Find(ctx, textsOf(items)...)
		if err != nil {
			return nil, err
		}
	}
	examples := make([]models.Example, len(items))
	for i, item := range items {
		examples[i] = models.Example{Text: entities.Mask(item.Input.Text, found[i]), Label: item.Gold.Label}
	}
	return examples, nil
}
