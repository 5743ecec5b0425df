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
	model, err := stages.Get(ctx, m.graph, m.key, m.learn)
	if err != nil {
		return nil, err
	}
	vector := model.vocabulary.Vector(in.Text)
	if len(vector) == 0 {
		trace.Warn(ctx, "the text shares no word with the train split, so the intercept alone decides")
	}
	return answer(model.Model, vector), nil
}

func (m tfidfLogistic) learn(ctx context.Context) (wordModel, error) {
	vocabulary := tfidf.Learn(m.texts, m.ngrams)
	rows := make([][]logistic.Feature, len(m.texts))
	for i, text := range m.texts {
		rows[i] = vocabulary.Vector(text)
	}
	model, err := m.fit(ctx, rows, vocabulary.Size())
	return wordModel{vocabulary, model}, err
}
