package joint_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

const config = `
task      = "justify"
metrics   = ["R@1"]
baselines = false
[[dataset]]
name   = "d"
format = "check-covid"
unit   = "sentence"
corpus = "corpus.json"
train  = "train.json"
dev    = "dev.json"
[models.vectors]
provider = "toy"
model    = "vectors"
[models.nli]
provider = "toy"
model    = "nli"
[models.writer]
provider = "toy"
model    = "writer"
[models.tuned]
from  = "writer"
train = {}
[[system]]
name       = "s"
method     = "joint"
model      = "tuned"
evidence   = { method = "dense", model = "vectors", query_prefix = "q: " }
evidence_k = 1
nli        = "nli"
candidates = 3
train_k    = 2
`

// A study is a folder with the config, and the provider "toy". A toy's vector
// counts the letters x and y; once trained, it takes a query's y for an x.
type study struct {
	*testing.T
	dir  string
	jobs []models.TrainJob
}

func newStudy(t *testing.T) *study {
	s := &study{T: t, dir: t.TempDir()}
	for name, text := range map[string]string{
		"grid.toml":   config,
		"corpus.json": `{"cord_id": "a", "abstract": ["xxxxyyy", "not xxxyyyy"]}` + "\n" + `{"cord_id": "b", "abstract": ["x", "y"]}`,
		"train.json":  `{"id": "1", "claim": "x\ufffc", "cord_id": "a", "label": "REFUTE", "evidence_set": [{"sent_index": 0}, {"sent_index": 1, "type": "PRIMARY"}]}`,
		"dev.json":    `{"id": "2", "claim": "y", "cord_id": "b", "label": "SUPPORT", "evidence_set": [{"sent_index": 0}]}`,
		"bare.tmpl":   "{{.Claim}}",
	} {
		if err := os.WriteFile(s.path(name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s *study) path(name string) string { return filepath.Join(s.dir, name) }

type toy struct {
	*study
	model string
}

func (t toy) Call(_ context.Context, request endpoint.Request) (response endpoint.Response, _ error) {
	if request.Kind == endpoint.Chat {
		response.Answers = append(response.Answers, endpoint.Answer{Text: "by " + filepath.Base(t.model), Finish: endpoint.CutOff})
	}
	for _, text := range request.Texts {
		if filepath.Base(t.model) == endpoint.RetrieverFolder && strings.HasPrefix(text, "q: ") {
			text = strings.ReplaceAll(text, "y", "x")
		}
		answer := endpoint.Answer{Vector: []float32{float32(strings.Count(text, "x")), float32(strings.Count(text, "y"))}}
		if request.Kind == endpoint.ClassifyPair {
			answer = endpoint.Answer{Text: `{"contradiction": 0.25, "entailment": 0.75}`}
			if strings.HasPrefix(text, `["not`) {
				answer.Text = `{"contradiction": 1, "entailment": 0}`
			}
		}
		response.Answers = append(response.Answers, answer)
	}
	return response, nil
}

func (t toy) Train(_ context.Context, job models.TrainJob) (models.TrainReport, error) {
	t.jobs = append(t.jobs, job)
	return models.TrainReport{}, nil
}

// do runs a command that must end with a status, and returns all that it wrote.
func (s *study) do(want int, args ...string) string {
	s.Helper()
	registry := components.Builtins()
	registry.Providers = append(registry.Providers, models.Provider{
		Name: "toy", TrainKeys: []settings.Key{{Name: "seed", Kind: settings.Int, Default: 1}},
		Open: func(spec *settings.Spec) (endpoint.Endpoint, error) {
			return endpoint.Endpoint{
				Chat:    func(request endpoint.ChatRequest) (any, error) { return request, nil },
				Embed:   func(string) (any, error) { return nil, nil },
				Task:    func(endpoint.Kind) (any, error) { return nil, nil },
				Connect: func(string) (endpoint.Caller, error) { return toy{s, spec.Text("model")}, nil },
			}, nil
		},
	})
	var stdout, stderr strings.Builder
	if status := cli.Main(s.Context(), args, registry, &stdout, &stderr); status != want {
		s.Fatalf("%v: exit status %d, want %d\n%s%s", args, status, want, &stdout, &stderr)
	}
	return stdout.String() + stderr.String()
}

// on runs a command on the config, with keys of its system changed.
func (s *study) on(want int, command string, changes ...string) string {
	s.Helper()
	args := []string{command, s.path("grid.toml"), "--data", s.dir, "--cache", s.path("cache")}
	if command == "run" {
		args = append(args, "--out", s.path("out"))
	}
	for _, change := range changes {
		args = append(args, "--set", "system.s."+change)
	}
	return s.do(want, args...)
}

// outcome runs the config, and returns its recall and its summary.
func (s *study) outcome(changes ...string) (outcome string) {
	s.Helper()
	s.on(0, "run", changes...)
	summary, err := results.ReadSummary(s.path("out"))
	if err != nil {
		s.Fatal(err)
	}
	for item, err := range results.Items[results.Item](s.path("out"), summary.Cells[0].ID) {
		if err != nil {
			s.Fatal(err)
		}
		outcome = fmt.Sprint(summary.Cells[0].Metrics["R@1"].Value, " ", item.Prediction.Text)
	}
	return outcome
}

func (s *study) same(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestWhatIsTaught(t *testing.T) {
	s := newStudy(t)
	s.on(0, "run")
	example := s.jobs[0].Train[0]
	search, _ := json.Marshal(example.Search)
	s.same("the search", string(search), `{"query":"q: x`+endpoint.PassageSlot+`","candidates":[{"text":"x","similarity":0.8,"attackability":0.25},`+
		`{"text":"xxxxyyy","similarity":1,"attackability":0.25},{"text":"not xxxyyyy","similarity":1,"attackability":1}],"has_article":true,"attackability":1}`)
	s.same("the slots", strings.Count(example.Messages[0].Content, endpoint.PassageSlot), 1)
	s.same("the summary", example.Messages[1].Content, "not xxxyyyy xxxxyyy")
	s.same("the retriever", s.jobs[0].Retriever.(toy).model, "vectors")
}

func TestBothTrainedModelsAnswerAndAreTrainedOnce(t *testing.T) {
	s := newStudy(t)
	s.same("a plan names the training", strings.Contains(s.on(0, "plan"), "To train: tuned"), true)
	s.same("before", s.outcome("model=writer"), "0 by writer")
	s.same("after", s.outcome(), "1 by model")
	s.same("with more passages", s.outcome("evidence_k=2"), "1 by model")

	s.do(0, "bundle", s.path("out"), "--out", s.path("run.zip"), "--with-data")
	s.do(0, "replay", s.path("run.zip"), "--out", s.path("again"))
	s.same("trainings", len(s.jobs), 1)

	for i, loss := range []string{"generator_loss", "article_loss", "attack_loss"} {
		s.on(0, "run", loss+"=0")
		weights, j := []float64{1, 1, 1}, s.jobs[len(s.jobs)-1].Joint
		weights[i] = 0
		s.same("without "+loss, []float64{j.Generator, j.Article, j.Attack}, weights)
	}
}

func TestMistakes(t *testing.T) {
	for change, want := range map[string]string{
		"evidence=bm25":    `only a retriever of method "dense" can be trained`,
		"train_k=4":        "there are only 3 candidates",
		"prompt=bare.tmpl": "bare.tmpl never shows the passages",
	} {
		if output := newStudy(t).on(2, "plan", change); !strings.Contains(output, want) {
			t.Errorf("%s: got %s", change, output)
		}
	}
}
