package classify

import (
	"context"
	"fmt"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/classify/internal/entities"
	"github.com/claimgrid/claimgrid/runners/classify/internal/logistic"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// entityMethod follows Frick, Vogel and Choi (2023): a text is known only by
// how many entities of each group it has.
func entityMethod() runners.Definition {
	return runners.Definition{
		Task: datasets.Classify,
		Name: "entity-logistic",
		Help: "logistic regression on a text's counts of six groups of named entities",
		Keys: append(entities.Keys(settings.When{}), regressionKeys(unweighted)...),
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			r, err := newRegression(env, spec)
			if err != nil {
				return nil, err
			}
			finder, err := entities.NewFinder(env, spec)
			return entityLogistic{r, finder}, err
		},
		MaxCalls: entities.MaxCalls,
	}
}

type entityLogistic struct {
	regression
	finder *entities.Finder
}

func (m entityLogistic) Predict(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
	// Neither needs the other, so both are asked for even if one fails.
	model, unfitted := stages.Get(ctx, m.graph, m.key(), m.learn)
	found, untagged := m.finder.Find(ctx, in.Text)
	if err := models.Gravest(unfitted, untagged); err != nil {
		return nil, err
	}
	entities.Record(ctx, found[0])
	return answer(model, countRow(found[0])), nil
}

func (m entityLogistic) learn(ctx context.Context) (*logistic.Model, error) {
	rows, err := stages.Get(ctx, m.graph, m.featuresKey(), m.countTrain)
	if err != nil {
		return nil, err
	}
	return m.fit(ctx, rows)
}

func (m entityLogistic) countTrain(ctx context.Context) (*logistic.Matrix, error) {
	found, err := m.finder.Find(ctx, textsOf(m.train.Items)...)
	if err != nil {
		return nil, fmt.Errorf("tagging the train split: %w", err)
	}
	return logistic.NewMatrix(len(found), len(entities.Groups()), func(i int) []logistic.Feature { return countRow(found[i]) }), nil
}

func countRow(found []models.Entity) []logistic.Feature {
	var row []logistic.Feature
	for group, n := range entities.Counts(found) {
		row = append(row, logistic.Feature{Index: group, Value: float64(n)})
	}
	return row
}
