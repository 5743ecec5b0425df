package justify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

var files = map[string]string{
	"dev.jsonl": `{"id": "c", "claim": "The toll doubled.", "label": "False", "target": "REFERENCE: the toll rose by a tenth only.", ` +
		`"evidence": ["It rained all week. The bridge opened in 1990.", "The toll rose by 10% in May. Drivers said the toll was high.\nThe toll never doubled."]}` + "\n",
	"train.jsonl": `{"id": "t1", "claim": "The ferry is free.", "label": "True", "target": "supports: Rides cost nothing.", "evidence": ["Gulls fly.", "Rides cost nothing."]}
{"id": "t2", "claim": "The school closed.", "label": "False", "target": "None", "evidence": ["Cats sleep."]}
`,
	"corpus.tsv": "id\ttext\nd1\tCats sleep all day. The toll never doubled.\nd2\tA toll is a fee.\nd3\tThe ferry is free.\nd4\tGulls fly.\n",
	"dev.qrels":  "c 0 d1 1\nc 0 d2 1\nc 0 d4 1\nc 0 d3 0\n",
}

const head = `task = "justify"
metrics = ["ROUGE-1", "R@5", "accuracy"]
baselines = false
[[dataset]]
name = "town"
format = "table"
labels = ["True", "False"]
train = "train.jsonl"
dev = "dev.jsonl"
corpus = "corpus.tsv"
dev_qrels = "dev.qrels"
[models.m]
provider = "toy"
model = "m"
[models.tuned]
from = "m"
train = { choose_on = "train", holdout = 0.5 }
[[system]]
name = "s"
`

// A study is a folder with a config of one system, and a toy provider for it.
type study struct {
	*testing.T
	dir string
	set []string

	summary string // the toy's reply, unless it is asked for a verdict
	finish  endpoint.Finish

	mu      sync.Mutex
	trained []models.Example
	calls   int
}

func newStudy(t *testing.T, system, summary string) *study {
	s := &study{T: t, dir: t.TempDir(), summary: summary}
	s.write("grid.toml", head+system)
	for name, text := range files {
		s.write(name, text)
	}
	return s
}

func (s *study) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
}

// Call gives the verdict False if it reads an attack, and infers by key words.
func (s *study) Call(_ context.Context, request endpoint.Request) (response endpoint.Response, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls += max(1, len(request.Texts))
	if request.Kind == endpoint.Chat {
		var chat endpoint.ChatRequest
		err = json.Unmarshal(request.Body, &chat)
		answer := endpoint.Answer{Text: s.summary, Finish: s.finish}
		if asked := last(chat.Messages); strings.Contains(asked, "Which label") {
			answer = endpoint.Answer{Text: fmt.Sprintf(`{"label": "%v"}`, !strings.Contains(asked, "Attacks"))}
		}
		response.Answers = append(response.Answers, answer)
	}
	for _, text := range request.Texts {
		response.Answers = append(response.Answers, s.read(request.Kind, text))
	}
	return response, err
}

func (s *study) read(kind endpoint.Kind, text string) endpoint.Answer {
	if kind == endpoint.Embed {
		return endpoint.Answer{Vector: scripted.BagOfWords(strings.ReplaceAll(text, ".", ""))}
	}
	if len(s.trained) > 0 && strings.Contains(text, "The toll doubled.\",") { // the claim comes first only for the pair encoder
		return endpoint.Answer{Text: `{"True": 0.3, "False": 0.7}`}
	}
	var pair [2]string
	_ = json.Unmarshal([]byte(text), &pair)
	var entails, contradicts float64
	switch {
	case strings.Contains(pair[1], "Motorists"):
		entails = 0.9
	case strings.Contains(pair[0], "never"):
		contradicts = 0.9
	case strings.Contains(pair[0], "10%"):
		entails, contradicts = 0.1, 0.5
	case strings.Contains(pair[0], "high"):
		entails = 0.3
	}
	return endpoint.Answer{Text: fmt.Sprintf(`{"entailment": %v, "contradiction": %v, "neutral": %v}`, entails, contradicts, 1-entails-contradicts)}
}

func (s *study) Train(_ context.Context, job models.TrainJob) (models.TrainReport, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trained = append(append(s.trained, job.Train...), job.Dev...)
	return models.TrainReport{DevLoss: 1}, nil
}

func (s *study) load() (*experiments.Experiment, error) {
	registry := components.Builtins()
	registry.Providers = append(registry.Providers, models.Provider{
		Name: "toy", TrainKeys: []settings.Key{},
		Open: func(*settings.Spec) (endpoint.Endpoint, error) {
			return endpoint.Endpoint{
				Chat:    func(chat endpoint.ChatRequest) (any, error) { return chat, nil },
				Embed:   func(string) (any, error) { return "", nil },
				Task:    func(endpoint.Kind) (any, error) { return "", nil },
				Connect: func(string) (endpoint.Caller, error) { return s, nil },
			}, nil
		},
	})
	return experiments.Load(filepath.Join(s.dir, "grid.toml"), registry, experiments.Options{Data: s.dir, Set: s.set})
}

func (s *study) tryRun() (*results.Summary, error) {
	e, err := s.load()
	if err != nil {
		return nil, err
	}
	return e.Run(s.Context(), experiments.RunOptions{Out: filepath.Join(s.dir, "out"), Cache: filepath.Join(s.dir, "cache")})
}

// run returns the one cell and its one item.
func (s *study) run() (results.Cell, results.Item) {
	s.Helper()
	summary, err := s.tryRun()
	if err != nil {
		s.Fatal(err)
	}
	for item, err := range results.Items[results.Item](filepath.Join(s.dir, "out"), summary.Cells[0].ID) {
		if err != nil {
			s.Fatal(err)
		}
		for _, step := range item.Steps {
			if strings.Contains(fmt.Sprint(step.Messages), "REFERENCE") {
				s.Errorf("the step %s was shown the reference", step.Step)
			}
		}
		return summary.Cells[0], item
	}
	panic("the cell has no item")
}

func (s *study) wantError(want string) {
	s.Helper()
	if _, err := s.tryRun(); err == nil || !strings.Contains(err.Error(), want) {
		s.Errorf("got %v, want an error with %q", err, want)
	}
}

func last(messages []trace.Message) string { return messages[len(messages)-1].Content }
