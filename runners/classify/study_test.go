package classify_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

const (
	trainRows = `text,label
Zoë cut 40 jobs in 2019,Yes
Taxes rose 12 percent in Oslo,Yes
Thank you all so much,No
I love Oslo so much,No
Thank you Zoë,No
Good evening to you all,No
`
	devRows = `text,label
Zoë says taxes rose 9 percent in 2020,Yes
Thank you so much Oslo,No
`
	head = `task = "classify"
[[dataset]]
name   = "talk"
format = "table"
train  = "train.csv"
dev    = "dev.csv"
[models.m]
provider = "toy"
model    = "m"
[models.tuned]
from  = "m"
train = {}
[[system]]
name = "s"
`
)

// A study is a folder with a config of one system, and a toy provider for it.
type study struct {
	*testing.T
	dir string

	probabilities map[string]float64 // the toy's, for every text

	mu         sync.Mutex
	classified []string
	jobs       []models.TrainJob
}

func newStudy(t *testing.T, system string) *study {
	s := &study{T: t, dir: t.TempDir(), probabilities: map[string]float64{"Yes": 0.6, "No": 0.4}}
	s.write("grid.toml", head+system)
	s.write("train.csv", trainRows)
	s.write("dev.csv", devRows)
	return s
}

func (s *study) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
}

// Call tags two names, and gives every text the same probabilities.
func (s *study) Call(_ context.Context, request endpoint.Request) (response endpoint.Response, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range request.Texts {
		var answer any = s.probabilities
		if request.Kind == endpoint.Tag {
			answer = toyEntities(text)
		} else {
			s.classified = append(s.classified, text)
		}
		spelled, _ := json.Marshal(answer)
		response.Answers = append(response.Answers, endpoint.Answer{Text: string(spelled)})
	}
	return response, nil
}

func toyEntities(text string) []models.Entity {
	found, at := []models.Entity{}, 0
	for word := range strings.SplitSeq(text, " ") {
		end := at + utf8.RuneCountInString(word)
		if label := map[string]string{"Zoë": "PER", "Oslo": "LOC"}[word]; label != "" {
			found = append(found, models.Entity{Label: label, Start: at, End: end})
		}
		at = end + 1
	}
	return found
}

func (s *study) Train(_ context.Context, job models.TrainJob) (models.TrainReport, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = append(s.jobs, job)
	return models.TrainReport{DevLoss: 1}, nil
}

func (s *study) load(options experiments.Options) (*experiments.Experiment, error) {
	registry := components.Builtins()
	registry.Providers = append(registry.Providers, models.Provider{
		Name: "toy", TrainKeys: []settings.Key{{Name: "seed", Kind: settings.Int}},
		Open: func(*settings.Spec) (endpoint.Endpoint, error) {
			return endpoint.Endpoint{
				Task:    func(endpoint.Kind) (any, error) { return "", nil },
				Connect: func(string) (endpoint.Caller, error) { return s, nil },
			}, nil
		},
	})
	options.Data = s.dir
	return experiments.Load(filepath.Join(s.dir, "grid.toml"), registry, options)
}

func (s *study) out() string   { return filepath.Join(s.dir, "out") }
func (s *study) cache() string { return filepath.Join(s.dir, "cache") }

func (s *study) try(set ...string) (*results.Summary, error) {
	e, err := s.load(experiments.Options{Set: set})
	if err != nil {
		return nil, err
	}
	return e.Run(s.Context(), experiments.RunOptions{Out: s.out(), Cache: s.cache()})
}

// run returns the summary, and the items of its first cell.
func (s *study) run(set ...string) (summary *results.Summary, items []results.Item) {
	s.Helper()
	summary, err := s.try(set...)
	if err != nil {
		s.Fatal(err)
	}
	for item, err := range results.Items[results.Item](s.out(), summary.Cells[0].ID) {
		if err != nil {
			s.Fatal(err)
		}
		items = append(items, item)
	}
	return summary, items
}

func predicted(items []results.Item) string {
	labels := make([]string, len(items))
	for i, item := range items {
		labels[i] = item.Prediction.Label
	}
	return strings.Join(labels, " ")
}
