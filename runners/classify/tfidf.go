package classify

import (
	"context"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
	"github.com/claimgrid/claimgrid/runners/classify/internal/tfidf"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

func tfidfMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Classify,
		Name: "tfidf-logistic",
		Help: "logistic regression on the TF-IDF weights of a text's words",
		Keys: append(regressionKeys(balanced),
			settings.Key{Name: "ngrams", Kind: settings.Int, Default: 1, Range: settings.Between(1, 5), Help: "the most words in a term"}),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			r, err := newRegression(env, spec)
			return tfidfLogistic{r, spec.Int("ngrams")}, err
		},
	}
}

type tfidfLogistic struct {
	regression
	ngrams int
}

type wordModel struct {
	vocabulary *tfidf.Vocabulary
	*logistic.Model
}

func (m tfidfLogistic) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	model, err := stages.Get(ctx, m.graph, m.key(), m.learn)
	if err != nil {
		return nil, err
	}
	vector := model.vocabulary.Vector(in.Text)
	if len(vector) == 0 {
		trace.Warn(ctx, "the text shares no word with the train split, so the intercept alone decides")
	}
	return answer(model.Model, vector), nil
}

// wordFeatures are the train split's terms and vectors.
type wordFeatures struct {
	vocabulary *tfidf.Vocabulary
	rows       *logistic.Matrix
}

func (m tfidfLogistic) learn(ctx context.Context) (wordModel, error) {
	features, err := stages.Get(ctx, m.graph, m.featuresKey(), func(context.Context) (wordFeatures, error) {
		vocabulary, rows := tfidf.Learn(textsOf(m.train.Items), m.ngrams)
		return wordFeatures{vocabulary, rows}, nil
	})
	if err != nil {
		return wordModel{}, err
	}
	model, err := m.fit(ctx, features.rows)
	return wordModel{features.vocabulary, model}, err
}
