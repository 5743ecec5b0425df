package experiments_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// The tests here use only what a program outside the module could.

func TestOwnMethodAndMetricRunInAGrid(t *testing.T) {
	l := newLab(t, "metrics = ['METEOR', 'brevity']"+postsConfig+"[[system]]\nmethod = 'lead'\ngrid.words = [1, 2]\n", posts())
	l.registry.Methods = append(l.registry.Methods, runners.Definition{
		Task: datasets.Normalize, Name: "lead",
		Keys: []settings.Key{{Name: "words", Kind: settings.Int, Default: 10, Range: settings.AtLeast(1)}},
		Build: func(_ runners.Env, spec *settings.Spec) (runners.Method, error) {
			return runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
				words := strings.Fields(in.Text)
				return runners.One(answers.Prediction{Text: strings.Join(words[:min(len(words), spec.Int("words"))], " ")}), nil
			}), nil
		},
	})
	l.registry.Metrics = append(l.registry.Metrics, metrics.Mean("brevity", "one over the words", metrics.Text, func(c metrics.Case) float64 {
		return 1 / float64(len(strings.Fields(c.Prediction.Text)))
	}))

	cells := l.run(experiments.Options{}).Cells
	if len(cells) != 3 || cells[0].Metrics["brevity"].Value != 1 || math.Abs(cells[1].Metrics["brevity"].Value-2.0/3) > 1e-12 {
		t.Fatalf("cells %+v", cells)
	}
	if got := l.items(cells[1])[0].Prediction.Text; got != "wow the" {
		t.Errorf("predicted %q", got)
	}
	if _, err := l.tryRun(set("system.lead.words=0")); err == nil || !strings.Contains(err.Error(), "must be at least 1") {
		t.Errorf("the method's own key went unchecked: %v", err)
	}
}

func TestOutputsOfOnePassAreCellsThatFailApart(t *testing.T) {
	l := newLab(t, postsConfig+"[[system]]\nmethod = 'revise'\n", posts())
	var passes atomic.Int32
	l.registry.Methods = append(l.registry.Methods, runners.Definition{
		Task: datasets.Normalize, Name: "revise",
		Outputs: func(*settings.Spec) []string { return []string{"draft", "final"} },
		Build: func(runners.Env, *settings.Spec) (runners.Method, error) {
			return runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
				passes.Add(1)
				outputs := runners.Outputs{"draft": {Text: in.Text}}
				if in.Text == "zzz" {
					return outputs, errors.New("nothing to revise")
				}
				outputs["final"] = answers.Prediction{Text: strings.ToUpper(in.Text)}
				return outputs, nil
			}), nil
		},
	})
	cells := l.run(experiments.Options{}).Cells
	got := fmt.Sprint(cells[0].Output, cells[0].Failed, cells[1].Output, cells[1].Failed, cells[1].N, passes.Load())
	if got != "draft0final1 3 3" || l.items(cells[1])[2].Error != "nothing to revise" {
		t.Errorf("got %s", got)
	}
}

type searchFunc func(context.Context, retrievers.Query) ([]answers.Hit, error)

func (f searchFunc) Search(ctx context.Context, q retrievers.Query) ([]answers.Hit, error) {
	return f(ctx, q)
}

func TestOwnRetrieverSharesAStageAndIsHeldToTheOrder(t *testing.T) {
	l := newLab(t, `
task = "retrieve"
metrics = ["MRR"]
[[dataset]]
name = "d"
format = "collection"
corpus = "docs.tsv"
dev = "queries.tsv"
dev_qrels = "qrels"
[[system]]
method = "longest"
grid.depth = [3, 4, 5]
`, map[string]string{
		"docs.tsv":    "id\ttext\na b\tx\nc\txxx\nd\txx\n",
		"queries.tsv": "id\ttext\nq1\tfine\nq2\trepeat\n",
		"qrels":       "q1 0 d 1\nq2 0 c 1\n",
	})
	var builds atomic.Int32
	l.registry.Retrievers = append(l.registry.Retrievers, retrievers.Definition{
		Name: "longest",
		Build: func(env retrievers.Env, _ *settings.Spec) (retrievers.Retriever, error) {
			return searchFunc(func(ctx context.Context, q retrievers.Query) ([]answers.Hit, error) {
				hits, err := stages.Get(ctx, env.Stages, stages.NewKey("lengths", q.Corpus.Key), func(context.Context) (hits []answers.Hit, _ error) {
					builds.Add(1)
					for document, err := range q.Corpus.Documents {
						if err != nil {
							return nil, err
						}
						hits = append(hits, answers.Hit{ID: document.ID, Score: float64(len(document.Text)) / 3})
					}
					return hits, nil
				})
				if q.Text == "repeat" {
					hits = []answers.Hit{hits[1], hits[1]}
				}
				return slices.Clone(hits), err
			}), nil
		},
	})

	cell := l.run(experiments.Options{}).Cells[0]
	if builds.Load() != 1 || cell.Metrics["MRR"].Value != 0.25 || l.items(cell)[1].Error != `the ranking has document "c" twice` {
		t.Errorf("%d builds; %+v", builds.Load(), cell)
	}
	run, _ := os.ReadFile(filepath.Join(l.out(), "cells", cell.ID, "run.trec"))
	if want := "q1 Q0 c 1 1 longest\nq1 Q0 d 2 0.6666666666666666 longest\nq1 Q0 a%20b 3 0.3333333333333333 longest\n"; string(run) != want {
		t.Errorf("run.trec:\n%s", run)
	}
}
