package cli_test

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/cli"
	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// judgedBridges has two items, whose one relevant document is also their reference text.
func judgedBridges(t *testing.T, task, metrics, system string, chat func(scripted.Request) scripted.Reply) *project {
	p := bridgeProject(t, task, `labels = ["False", "True"]`+"\ncorpus = 'corpus.jsonl'\ndev_qrels = 'qrels.txt'", "name = 's'\n"+system, 2, chat)
	p.write("grid.toml", "metrics = "+metrics+p.read("grid.toml"))
	p.write("corpus.jsonl", `{"id": "a", "text": "Tolls fell."}`+"\n"+`{"id": "b", "text": "`+bridgeClaim+`"}`)
	p.write("qrels.txt", "i0 0 b 1\ni1 0 b 1\n")
	return p
}

func (p *project) wantValues(status string, want map[string]float64) {
	p.Helper()
	cell, _ := p.recordsOf("s")
	if cell.Statuses[status] != 1 || cell.Failed != 1 {
		p.Errorf("the statuses are %v, want one %s", cell.Statuses, status)
	}
	for metric, value := range want {
		if got, ok := cell.Metrics[metric]; !ok || got.Value != value {
			p.Errorf("%s is %v, want %v", metric, got.Value, value)
		}
	}
}

func TestAFailedVerdictSparesTheRankingAndTheSummary(t *testing.T) {
	const (
		search   = "evidence = 'bm25-lucene'\n"
		verifier = search + "method = 'human'\nverify = 'prompted'\nverifier = 'm'\n"
		voters   = "method = 'vote'\nof = ['a', 'b']\n[[system]]\nname = 'a'\n"
		second   = "[[system]]\nname = 'b'\n"
		judge    = "[checks.faithful]\nmethod = 'judge'\nmodel = 'm'\n"
	)
	verified := map[string]float64{"accuracy": 0.5, "R@5": 1}
	justified := map[string]float64{"accuracy": 0.5, "R@5": 1, "ROUGE-1": 1, "faithful": 1}
	for name, c := range map[string]struct {
		task, system string
		want         map[string]float64
	}{
		"direct":         {"verify", search + bridgeAsker, verified},
		"two-step":       {"verify", search + "method = 'two-step'\nmodel = 'm'", verified},
		"vote":           {"verify", voters + search + bridgeAsker + second + search + "method = 'two-step'\nmodel = 'm'", verified},
		"justify":        {"justify", verifier + judge, justified},
		"justify's text": {"justify", search + bridgeAsker + "verify = 'prompted'\nverifier = 'm'", verified},
	} {
		for status, failure := range map[string]scripted.Reply{"unreadable": {Text: "Who knows?"}, "error": {Status: http.StatusBadGateway}} {
			t.Run(name+", "+status, func(t *testing.T) {
				metrics := `["accuracy", "R@5"]`
				if c.task == "justify" {
					metrics = `["accuracy", "R@5", "ROUGE-1"]`
				}
				p := judgedBridges(t, c.task, metrics, c.system, func(r scripted.Request) scripted.Reply {
					if strings.Contains(r.Last(), "case 1") {
						return failure
					}
					return anyAnswer(r)
				})
				p.claimgrid(3, p.runArgs("out")...)
				p.wantValues(status, c.want)
			})
		}
	}
}

func TestAVoteFusesTheRankingOfAVoterWithoutAVerdict(t *testing.T) {
	p := judgedBridges(t, "verify", `["accuracy", "R@5"]`, "method = 'vote'\nof = ['a', 'b']\n"+
		"[[system]]\nname = 'a'\nevidence = 'bm25-lucene'\n"+bridgeAsker+"[[system]]\nname = 'b'\nmethod = 'majority'\nlabel = 'False'",
		scripted.Always(scripted.Reply{Text: "Who knows?"}))
	p.claimgrid(3, p.runArgs("out")...)
	if cell, _ := p.recordsOf("s"); cell.Failed > 0 || cell.Metrics["R@5"].Value != 1 || cell.Metrics["accuracy"].Value != 1 {
		t.Errorf("%d failed, with %v", cell.Failed, cell.Metrics)
	}
}

func TestAUsersMethodMayFailInPart(t *testing.T) {
	hit := answers.Hit{ID: "b", Score: 1}
	for name, c := range map[string]struct {
		prediction    answers.Prediction
		err           error
		status        string
		accuracy, hit float64
	}{
		"it keeps a ranking": {
			err:    runners.Keep(models.Failf(models.Refused, "no"), runners.One(answers.Prediction{Ranking: []answers.Hit{hit}})),
			status: "refused", accuracy: 0.5, hit: 1,
		},
		"it keeps nothing": {err: models.Failf(models.Refused, "no"), status: "refused", accuracy: 0.5, hit: 0.5},
		"a foreign label":  {answers.Prediction{Label: "Maybe", Ranking: []answers.Hit{hit}}, nil, "unreadable", 0.5, 1},
		"a repeated hit":   {answers.Prediction{Label: "False", Ranking: []answers.Hit{hit, hit}}, nil, "error", 1, 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			predict := runners.MethodFunc(func(_ context.Context, in datasets.Input) (runners.Outputs, error) {
				if in.ID == "i0" {
					return runners.One(answers.Prediction{Label: "False", Ranking: []answers.Hit{hit}}), nil
				} else if c.err != nil {
					return nil, c.err
				}
				return runners.One(c.prediction), nil
			})
			registry := components.Builtins()
			registry.Methods = append(registry.Methods, runners.Definition{
				Task: datasets.Verify, Name: "mine", Build: func(runners.Env, *settings.Spec) (runners.Method, error) { return predict, nil },
			})
			p := judgedBridges(t, "verify", `["accuracy", "R@5"]`, "method = 'mine'", nil)
			var out bytes.Buffer
			if status := cli.Main(t.Context(), p.runArgs("out"), registry, &out, &out); status != 3 {
				t.Fatalf("exit status %d\n%s", status, &out)
			}
			p.wantValues(c.status, map[string]float64{"accuracy": c.accuracy, "R@5": c.hit})
		})
	}
}
