package classify

import (
	"context"
	"fmt"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
	"github.com/claimgrid/claimgrid/runners/internal/trainingdata"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// embeddingMethod is, by default, the baseline of CheckThat! 2025's subjectivity task.
func embeddingMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Classify,
		Name: "embedding-logistic",
		Help: "logistic regression on a model's embeddings, as the model gives them",
		Keys: append([]settings.Key{
			{Name: "model", Kind: settings.Model, Required: true, Help: "the [models] table of the embedding model"},
			{Name: "prefix", Kind: settings.Text, Help: `text put before each text, such as "query: "`},
			{Name: "task_type", Kind: settings.Text, Help: "the provider's task type, such as CLASSIFICATION"},
		}, regressionKeys(balanced)...),
		Build: newEmbeddingLogistic,
		MaxCalls: func(_ runners.Env, spec *settings.Spec, in datasets.Input) models.MaxCalls {
			return models.MaxTexts(1, spec.Spec("model"), models.EstimateTokens(spec.Text("prefix")+in.Text))
		},
	}
}

type embeddingLogistic struct {
	regression
	model            *models.Model
	prefix, taskType string
}

type vectorModel struct {
	dimensions int
	warnings   []string // of embedding the train split
	*logistic.Model
}

func newEmbeddingLogistic(env runners.Env, spec *settings.Spec) (runners.Method, error) {
	rows, err := trainingdata.Unscored(env)
	if err != nil {
		return nil, err
	}
	m := embeddingLogistic{prefix: spec.Text("prefix"), taskType: spec.Text("task_type")}
	m.regression, err = newRegression(trainingdata.Without(env, rows, nil), spec)
	if err != nil {
		return nil, err
	}
	m.model, err = env.Models.Model(spec.Spec("model"))
	return m, err
}

func (m embeddingLogistic) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	var fitted vectorModel
	var vectors [][]float32
	err := ask.All(func() (err error) {
		fitted, err = stages.Get(ctx, m.graph, m.key(), m.learn)
		return err
	}, func() (err error) {
		vectors, err = m.embed(ctx, "embed", []string{in.Text})
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, warning := range fitted.warnings {
		trace.Warn(ctx, "in the train split, "+warning)
	}
	switch n := len(vectors[0]); {
	case n == 0:
		trace.Warn(ctx, "the text is blank, so the intercept alone decides")
	case n != fitted.dimensions:
		return nil, models.Failf(models.Errored, "the embedding has %d dimensions, and the train split's have %d", n, fitted.dimensions)
	}
	return answer(fitted.Model, vectorRow(vectors[0])), nil
}

func (m embeddingLogistic) learn(ctx context.Context) (vectorModel, error) {
	train, err := stages.Get(ctx, m.graph, m.featuresKey(), m.embedTrain)
	if err != nil {
		return vectorModel{}, err
	}
	dimensions := len(train.vectors[0])
	model, err := m.fit(ctx, logistic.NewMatrix(len(train.vectors), dimensions, func(i int) []logistic.Feature {
		return vectorRow(train.vectors[i])
	}))
	return vectorModel{dimensions, train.warnings, model}, err
}

// trainVectors are the embeddings of the train split. They take a sixth of the memory of a matrix, so they are what is kept.
type trainVectors struct {
	vectors  [][]float32
	warnings []string
}

func (m embeddingLogistic) embedTrain(ctx context.Context) (trainVectors, error) {
	aside, record := trace.Start(ctx) // a stage's own warnings would reach no cell
	vectors, err := m.embed(aside, "embed train", textsOf(m.train.Items))
	trace.AddCalls(ctx, record.Calls...)
	if err != nil {
		return trainVectors{}, fmt.Errorf("embedding the train split: %w", err)
	}
	if len(vectors[0]) == 0 {
		return trainVectors{}, fault.Inputf("every text of the train split is blank")
	}
	return trainVectors{vectors, record.Warnings}, nil
}

// embed returns a vector for each text. A blank text gets no prefix, so that it stays blank and its vector is zero.
func (m embeddingLogistic) embed(ctx context.Context, step string, texts []string) ([][]float32, error) {
	request := models.EmbedRequest{Step: step, TaskType: m.taskType, Texts: make([]string, len(texts))}
	for i, text := range texts {
		if strings.TrimSpace(text) != "" {
			request.Texts[i] = m.prefix + text
		}
	}
	return m.model.Embed(ctx, request)
}

func vectorRow(vector []float32) []logistic.Feature {
	row := make([]logistic.Feature, len(vector))
	for k, x := range vector {
		row[k] = logistic.Feature{Index: k, Value: float64(x)}
	}
	return row
}
