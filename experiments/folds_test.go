package experiments_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

const foldsConfig = `
task      = "classify"
baselines = false
[[dataset]]
name    = "news"
format  = "table"
dev     = "news.csv"
columns = { group = "article" }
folds   = 3
`

// newsRows are 72 rows about 24 articles. A row's text begins with its file and article.
func newsRows(file string, labels ...string) string {
	text := "text,article,label\n"
	for i := range 72 {
		text += fmt.Sprintf("%s%d row %d,%[1]s%[2]d,%[4]s\n", file, i%24, i, labels[i%24%len(labels)])
	}
	return text
}

func articlesOf(items []datasets.Item) (articles []string) {
	for _, item := range items {
		articles = append(articles, strings.Fields(item.Input.Text)[0])
	}
	return slices.Compact(slices.Sorted(slices.Values(articles)))
}

// newFoldsLab has a method "witness", which answers with the articles that it was shown.
func newFoldsLab(t *testing.T, config string) *lab {
	l := newLab(t, config, map[string]string{"news.csv": newsRows("n", "yes", "no"), "blogs.csv": newsRows("b", "right", "mostly right", "wrong")})
	l.registry.Methods = append(l.registry.Methods, runners.Definition{
		Task: datasets.Classify, Name: "witness", Keys: []settings.Key{{Name: "on", Kind: settings.Datasets}},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			train, err := env.TrainOn(spec.Texts("on"))
			return runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) {
				return runners.One(answers.Prediction{Label: env.Labels[0], Text: strings.Join(articlesOf(train.Items), " ")}), nil
			}), err
		},
	})
	return l
}

func TestEachFoldLearnsFromAllOtherArticlesAndNoMore(t *testing.T) {
	const copied = "[[dataset]]\nname = 'copy'\nformat = 'table'\ntrain = 'news.csv'\nevaluate = false\n"
	const reseeded = "[[dataset]]\nname = 'copy'\nfrom = 'news'\nfold_seed = 5\nevaluate = false\n"
	for _, c := range []struct {
		more, on     string
		limit, items int
	}{{"", "", 0, 72}, {"", "", 4, 4}, {copied, "on = 'copy'", 0, 72}, {reseeded, "on = ['news', 'copy']", 0, 72}} {
		l := newFoldsLab(t, foldsConfig+c.more+"[[system]]\nmethod = 'witness'\n"+c.on)
		cell := l.run(experiments.Options{Limit: c.limit}).Cells[0]
		if estimate := cell.Metrics["accuracy"]; cell.N != c.items || len(estimate.Folds) != 3 || estimate.SD == nil {
			t.Errorf("%+v: n = %d and accuracy = %+v", c, cell.N, estimate)
		}
		shownIn := map[int]string{}
		for _, item := range l.items(cell) {
			shown := strings.Fields(item.Prediction.Text)
			if len(shown) != 16 || slices.Contains(shown, strings.Fields(item.Input)[0]) {
				t.Fatalf("%+v: %q was predicted from %v", c, item.Input, shown)
			}
			shownIn[item.Fold] = item.Prediction.Text
		}
		if len(shownIn) != 3 || shownIn[1] == shownIn[2] {
			t.Errorf("%+v: the folds saw %v", c, shownIn)
		}
	}
}

const pupil = `
[models.base]
provider = "local"
model    = "base"
identity = "base"
[models.tuned]
from  = "base"
train = { epochs = 1 }
[[system]]
method = "pupil"
model  = "tuned"
`

// withPupil adds a method that teaches its model each row's text and label.
func withPupil(l *lab) *lab {
	l.registry.Methods = append(l.registry.Methods, runners.Definition{
		Task: datasets.Classify, Name: "pupil", Keys: []settings.Key{{Name: "model", Kind: settings.Model}},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			handle, err := env.Model(spec.Spec("model"), training.Objective{
				Classifier: true,
				Examples: func(_ context.Context, items []datasets.Item) (examples []models.Example, _ error) {
					for _, item := range items {
						examples = append(examples, models.Example{Text: item.Input.Text, Label: item.Gold.Label})
					}
					return examples, nil
				},
			})
			return runners.MethodFunc(func(ctx context.Context, _ datasets.Input) (runners.Outputs, error) {
				_, err := handle(ctx)
				return nil, err
			}), err
		},
	})
	return l
}

func (l *lab) syllabi(options experiments.Options) ([]training.ExampleSet, error) {
	e, err := l.load(options)
	if err != nil {
		return nil, err
	}
	return e.ExampleSets(l.Context(), filepath.Join(l.dir, "cache"))
}

func TestOneGeneralModelPerFoldAndItsCheckpointSeeNoHeldOutRow(t *testing.T) {
	l := withPupil(newFoldsLab(t, foldsConfig+`
[[dataset]]
name      = "blogs"
from      = "news"
dev       = "blogs.csv"
label_map = { right = "yes", "mostly right" = "yes", wrong = "no" }
[[system]]
method = "witness"
on     = ["news", "blogs"]
`+pupil))
	options := set(`models.tuned.train.on=["news","blogs"]`)
	syllabi, err := l.syllabi(options)
	if err != nil || len(syllabi) != 3 {
		t.Fatalf("%d models, %v", len(syllabi), err)
	}
	options.Only = []string{"system=witness"}
	for _, cell := range l.run(options).Cells {
		for _, item := range l.items(cell) {
			s, article := syllabi[item.Fold-1], strings.Fields(item.Input)[0]+" "
			if len(s.Train)+len(s.Dev) != 96 || len(s.Dev) == 0 {
				t.Fatalf("fold %d has %d rows to learn from and %d to choose on", item.Fold, len(s.Train), len(s.Dev))
			}
			for _, example := range slices.Concat(s.Train, s.Dev) {
				if strings.HasPrefix(example.Text, article) || example.Label != "yes" && example.Label != "no" {
					t.Fatalf("the model for %q is given %+v", item.Input, example)
				}
			}
		}
	}
}

func TestRowsThatAreOnlyScoredAddNoClassToAModel(t *testing.T) {
	l := withPupil(newLab(t, `
task      = "classify"
baselines = false
[[dataset]]
name   = "news"
format = "table"
train  = { path = "all.csv", rows = [1, 4] }
dev    = { path = "all.csv", rows = [5, 6] }
`+pupil, map[string]string{"all.csv": "text,label\na,yes\nb,no\nc,yes\nd,no\ne,yes\nf,maybe\n"}))
	if _, err := l.syllabi(set()); err == nil || !strings.Contains(err.Error(), `a dev row has the label "maybe", and the train split only ["no" "yes"]`) {
		t.Errorf("with labels inferred from the file: %v", err)
	}
	if _, err := l.syllabi(set(`dataset.news.labels=["yes","no","maybe"]`)); err != nil {
		t.Errorf("with labels listed: %v", err)
	}
}

func TestRealFoldsKeepDocumentsTogether(t *testing.T) {
	data := realdata.Path(t, ".")
	for _, dataset := range []string{
		`format = "check-covid"` + "\ncorpus = 'check-covid/corpus.json'\nevidence = 'chosen'\ndev = 'check-covid/Check-COVID_all.json'",
		`format = "fnc-1"` + "\ndev = 'fnc-1/competition_test_stances.csv'\ndev_bodies = 'fnc-1/competition_test_bodies.csv'",
	} {
		l := newLab(t, "task = 'verify'\nresamples = 100\n[[system]]\nmethod = 'majority'\n[[dataset]]\nname = 'd'\nfolds = 10\n"+dataset, nil)
		e, err := l.load(experiments.Options{Data: data})
		if err != nil {
			t.Fatal(err)
		}
		cell := l.run(experiments.Options{Data: data}).Cells[0]
		split, _ := e.Grid.Datasets.Raw()[0].Load("dev")
		documentOf, foldOf := map[string]string{}, map[string]int{}
		for _, item := range split.Items {
			documentOf[item.Input.ID], _, _ = strings.Cut(item.Input.Evidence[0].ID, ":")
		}
		for _, item := range l.items(cell) {
			if fold, ok := foldOf[documentOf[item.ID]]; ok && fold != item.Fold {
				t.Fatalf("document %s is in folds %d and %d", documentOf[item.ID], fold, item.Fold)
			}
			foldOf[documentOf[item.ID]] = item.Fold
		}
		// The majority's accuracy is its label's share, which stratification evens out.
		if accuracy := cell.Metrics["accuracy"]; cell.N != len(split.Items) || *accuracy.SD > 0.01 {
			t.Errorf("n = %d, accuracy by fold %v", cell.N, accuracy.Folds)
		}
	}
}
