package pairs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/pairs"
	"github.com/claimgrid/claimgrid/settings"
)

const head = `
task      = "verify"
baselines = false
[[dataset]]
name   = "a"
format = "table"
train  = "a.csv"
dev    = "dev.csv"
[[dataset]]
name      = "b"
format    = "table"
train     = "b.csv"
evaluate  = false
label_map = { SUPPORT = "True", REFUTE = "False" }
[models.base]
provider = "toy"
model    = "base"
[models.tuned]
from  = "base"
train = { on = ["a", "b"], choose_on = "train", holdout = 0.01 }
[models.soup]
soup = { of = "tuned", seeds = [1, 2] }
[[system]]
name = "s"
`

const withGraph = "method = 'encoder'\nmodel = 'tuned'\ngraph = 'triples.txt'\ngraph_aliases = 'aliases.txt'\n"

// A toy gives every pair the same probabilities, and keeps what it is sent.
type toy struct {
	answer string

	mu    sync.Mutex
	texts []string
	jobs  []models.TrainJob
}

func (t *toy) Call(_ context.Context, request endpoint.Request) (response endpoint.Response, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.texts = append(t.texts, request.Texts...)
	for range request.Texts {
		response.Answers = append(response.Answers, endpoint.Answer{Text: t.answer})
	}
	return response, nil
}

func (t *toy) Train(_ context.Context, job models.TrainJob) (models.TrainReport, error) {
	t.jobs = append(t.jobs, job)
	return models.TrainReport{}, nil
}

func toyStudy(t *testing.T, system string) (*study, *toy) {
	s := newStudy(t, map[string]string{
		"grid.toml":   head + system,
		"a.csv":       "claim,evidence,label\nOslo is cold,It snows in Norway,True\nOslo is hot,It snows,False\n",
		"b.csv":       "claim,evidence,label\nRain is wet,It is water,SUPPORT\nRain is dry,It is water,REFUTE\n",
		"dev.csv":     "claim,evidence,label\nNorway is north,Oslo is,True\nNothing is,So it seems,False\n",
		"triples.txt": "Q1\tcapital\tQ2\n", "aliases.txt": "Q1\tNorway\nQ2\tOslo\n",
	})
	model := &toy{answer: `{"TRUE": 0.7, "FALSE": 0.3}`}
	s.registry.Providers = append(s.registry.Providers, models.Provider{
		Name: "toy", TrainKeys: []settings.Key{{Name: "seed", Kind: settings.Int, Default: 1}},
		Open: func(*settings.Spec) (endpoint.Endpoint, error) {
			return endpoint.Endpoint{
				Task:    func(endpoint.Kind) (any, error) { return nil, nil },
				Connect: func(string) (endpoint.Caller, error) { return model, nil },
			}, nil
		},
	})
	return s, model
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is not in:\n%s", part, text)
		}
	}
}

func TestAGeneralModelLearnsPairsAndGraphsFromSeveralDatasets(t *testing.T) {
	s, model := toyStudy(t, withGraph)
	contains(t, s.run(0), "no entity of the knowledge graph was found")
	job := model.jobs[0]
	taught, _ := json.Marshal(append(job.Train, job.Dev...))
	contains(t, fmt.Sprint(job.Labels, job.GraphRate), "[False True] 0.001")
	contains(t, string(taught), `{"text":"Rain is dry","second":"It is water","label":"False","graph":{}}`,
		`"second":"It snows in Norway","label":"True","graph":{"nodes":[{"name":"Oslo","first":true,"second":false},{"name":"Norway","first":false,"second":true}],"edges":[{"head":1,"relation":"capital","tail":0}]}`)
	contains(t, strings.Join(model.texts, "\n"), `["Norway is north","Oslo is",{"nodes":[{"name":"Norway","first":true`)
	for item, err := range results.Items[results.Item](filepath.Join(s.dir, "out"), s.cell("s").ID) {
		if err != nil || item.Prediction.Label != "True" || item.Steps[0].Reply != model.answer {
			t.Errorf("got %+v, %v; want the label True and the probabilities", item, err)
		}
	}

	s.run(0, "--set", "seed=2")
	if len(model.jobs) != 1 {
		t.Errorf("a second run makes %d trainings of one", len(model.jobs))
	}
	s.write("triples.txt", "Q1\tcity\tQ2\n")
	s.run(0)
	s.run(0, "--set", "system.s.graph_rate=0.1")
	if len(model.jobs) != 3 {
		t.Errorf("another graph and another rate make %d trainings, want 3", len(model.jobs))
	}
}

func TestRowsWhoseSummariesFailAreCounted(t *testing.T) {
	for _, c := range []struct {
		failing string
		status  models.Status
		exit    int
		want    string
	}{
		{"dry", models.CutOff, 0, `model "tuned" learnt without 1 rows, whose summaries failed`},
		{"hot", models.Errored, 3, "no summary"}, // a rerun may get it, so nothing is trained without it
		{"is", models.Refused, 2, "can't be trained"},
	} {
		s, _ := toyStudy(t, "method = 'summarised'\nmodel = 'tuned'\n")
		definition := pairs.Method()
		definition.Name = "summarised"
		definition.Build = func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			v, err := pairs.New(env, spec.Spec("model"), spec, func(_ context.Context, in datasets.Input) (string, error) {
				if strings.Contains(in.Text, c.failing) {
					return "", models.Failf(c.status, "no summary")
				}
				return "a summary", nil
			})
			return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
				label, err := v.Label(ctx, in.Text, "a summary")
				if err != nil {
					return nil, err
				}
				return runners.One(answers.Prediction{Label: label}), nil
			}), err
		}
		s.registry.Methods = append(s.registry.Methods, definition)
		contains(t, s.run(c.exit), c.want)
	}
}

func TestMistakes(t *testing.T) {
	for want, system := range map[string]string{
		`key "graph_hops" has no use without "graph"`: "method = 'encoder'\nmodel = 'tuned'\ngraph_hops = 2",
		`key "graph" needs "graph_aliases"`:           "method = 'encoder'\nmodel = 'tuned'\ngraph = 'triples.txt'",
		"a soup can't average a graph branch":         strings.Replace(withGraph, "tuned", "soup", 1),
		"a.csv, line 1: want a head":                  strings.Replace(withGraph, "triples.txt", "a.csv", 1),
		`has the labels ["LABEL_0"]`:                  "method = 'encoder'\nmodel = 'base'",
	} {
		s, model := toyStudy(t, system)
		model.answer = `{"LABEL_0": 1}`
		contains(t, s.run(2), want)
	}
}
