package training_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A fixture is a folder with a config and its data, and the provider "toy". A toy
// model has one weight, which it gives as every reply. It starts at 0, and
// training adds the seed. Its loss is 1 more than its distance from 1.4.
type fixture struct {
	*testing.T
	dir string

	during    func(context.Context, models.TrainJob) error // if set, is called within each training
	onMessage func(string)                                 // if set, is told what a command writes to standard error
	local     *endpoint.Local                              // if set, the toy's weights are located

	mu         sync.Mutex
	jobs       []models.TrainJob
	chats      int
	busy, peak int
}

const datasets = `
task      = "normalize"
baselines = false
[[dataset]]
name      = "posts"
format    = "ct25-claimnorm"
languages = ["deu", "fra"]
train     = "train-{language}.csv"
dev       = "dev-{language}.csv"
test      = "test.csv"
`

const toyModels = `
[models.base]
provider   = "toy"
model      = "blank"
max_tokens = 9
[models.tuned]
from  = "base"
train = { epochs = 2 }
[models.soup]
soup = { of = "tuned", seeds = [1, 2, 6] }
`

func system(name, model, more string) string {
	return fmt.Sprintf("[[system]]\nname = %q\nmethod = 'direct'\nreply = 'text'\nmodel = %q\n%s\n", name, model, more)
}

func newFixture(t *testing.T, config string) *fixture {
	s := &fixture{T: t, dir: t.TempDir()}
	s.write("grid.toml", config)
	for name, rows := range map[string]int{"train-deu": 20, "train-fra": 10, "dev-deu": 3, "dev-fra": 2, "test": 2} {
		text := "post,normalized claim\n"
		for i := range rows {
			text += fmt.Sprintf("post %d of %s,claim <%[1]d> %[2]s\n", i, name)
		}
		s.write(name+".csv", text)
	}
	return s
}

func (s *fixture) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

func (s *fixture) write(name, text string) {
	if err := os.WriteFile(s.path(name), []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
}

func (s *fixture) main(ctx context.Context, args ...string) (status int, output string) {
	registry := components.Builtins()
	registry.Pure = []string{"toy"}
	registry.Providers = append(registry.Providers, models.Provider{
		Name: "toy", Keys: []settings.Key{{Name: "think", Kind: settings.Bool}},
		TrainKeys: []settings.Key{
			{Name: "seed", Kind: settings.Int, Default: 1}, {Name: "epochs", Kind: settings.Int, Default: 1},
			{Name: "haste", Kind: settings.Int, Operational: true},
		},
		Open: func(spec *settings.Spec) (endpoint.Endpoint, error) {
			return endpoint.Endpoint{
				Local:   s.local,
				Chat:    func(request endpoint.ChatRequest) (any, error) { return request, nil },
				Embed:   func(string) (any, error) { return "embed", nil },
				Task:    func(endpoint.Kind) (any, error) { return "task", nil },
				Connect: func(string) (endpoint.Caller, error) { return toy{s, spec.Text("model")}, nil },
			}, nil
		},
	})
	var stdout, stderr strings.Builder
	status = cli.Main(ctx, args, registry, &stdout, io.MultiWriter(&stderr, listener(s.onMessage)))
	return status, stdout.String() + stderr.String()
}

type listener func(string)

func (l listener) Write(text []byte) (int, error) {
	if l != nil {
		l(string(text))
	}
	return len(text), nil
}

// do runs a command that must end with a status, and returns all that it wrote.
func (s *fixture) do(want int, args ...string) string {
	s.Helper()
	status, output := s.main(s.Context(), args...)
	if status != want {
		s.Fatalf("%v: exit status %d, want %d\n%s", args, status, want, output)
	}
	return output
}

// on returns the arguments of a command on the config.
func (s *fixture) on(command string, flags ...string) []string {
	args := append(strings.Fields(command), s.path("grid.toml"), "--cache", s.path("cache"), "--data", s.dir)
	if command == "run" {
		args = append(args, "--out", s.path("out"))
	}
	return append(args, flags...)
}

func (s *fixture) run(flags ...string) *results.Summary {
	s.Helper()
	s.do(0, s.on("run", flags...)...)
	return s.summary("out")
}

func (s *fixture) summary(name string) *results.Summary {
	s.Helper()
	summary, err := results.ReadSummary(s.path(name))
	if err != nil {
		s.Fatal(err)
	}
	return summary
}

// replies returns each cell's first prediction.
func (s *fixture) replies(summary *results.Summary) string {
	var texts []string
	for _, cell := range summary.Cells {
		for item, err := range results.Items[results.Item](s.path("out"), cell.ID) {
			if err != nil {
				s.Fatal(err)
			}
			texts = append(texts, item.Prediction.Text)
			break
		}
	}
	return strings.Join(texts, " ")
}

func (s *fixture) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

type toy struct {
	*fixture
	model string
}

// Caller and Close make a fixture the engine of its located models.
func (s *fixture) Caller(_ *settings.Spec, location string) endpoint.Caller { return toy{s, location} }
func (s *fixture) Close() error                                             { return nil }

func weightOf(model string) (weight float64, err error) {
	if filepath.IsAbs(model) {
		err = read(model, "w", &weight)
	}
	return weight, err
}

func (t toy) Call(_ context.Context, request endpoint.Request) (endpoint.Response, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.chats++
	weight, err := weightOf(t.model)
	if request.Texts != nil {
		return rankerAnswers(request, weight), err
	}
	return endpoint.Response{Answers: []endpoint.Answer{{Text: fmt.Sprintf("%.4g", weight)}}}, err
}

func (t toy) Train(ctx context.Context, job models.TrainJob) (report models.TrainReport, err error) {
	t.mu.Lock()
	t.jobs, t.busy, t.peak = append(t.jobs, job), t.busy+1, max(t.peak, t.busy+1)
	t.mu.Unlock()
	defer func() { t.mu.Lock(); t.busy--; t.mu.Unlock() }()
	job.Progress("under way")
	if t.during != nil {
		if err := t.during(ctx, job); err != nil {
			return report, err
		}
	}
	weight, err := weightOf(t.model)
	if job.Ranker != "" {
		weight += traceOf(job)
	}
	if err == nil {
		data := encode(tensor{"w", "F64", weight + float64(job.Recipe.Int("seed"))})
		err = os.WriteFile(filepath.Join(job.Out, "model.safetensors"), data, 0o666)
	}
	if err != nil {
		return report, err
	}
	kept, err := t.Evaluate(ctx, job.Out, job)
	kept.Step = 1
	return models.TrainReport{DevLoss: kept.Loss, Steps: 2, KeptStep: 1, Evaluations: []models.Evaluation{kept, {Step: 2, Loss: 99, Score: -99}}}, err
}

func (toy) Evaluate(_ context.Context, folder string, _ models.TrainJob) (models.Evaluation, error) {
	weight, err := weightOf(folder)
	loss := 1 + math.Abs(weight-1.4)
	return models.Evaluation{Loss: loss, Score: -loss}, err
}
