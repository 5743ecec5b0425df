package experiments_test

import (
	"context"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// constant is a method of the task classify with one answer.
func constant(name, label string) runners.Definition {
	return runners.Definition{Task: datasets.Classify, Name: name, Build: func(runners.Env, *settings.Spec) (runners.Method, error) {
		return runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) {
			return runners.One(answers.Prediction{Label: label}), nil
		}), nil
	}}
}

const ballotConfig = `
task = "classify"
baselines = false
[[dataset]]
name = "d"
format = "table"
dev = "dev.csv"
[[system]]
method = "no"
[[system]]
method = "yes"
[[system]]
name = "asked"
method = "zero-shot"
model = "m"
[[system]]
method = "vote"
of = ["no", "yes", "asked"]
` + chatModel + "retries = 0\n"

func newBallot(t *testing.T) *lab {
	l := newLab(t, ballotConfig, map[string]string{"dev.csv": "text,label\nagree,Yes\nrefuse,No\noutage,No\n"})
	l.registry.Methods = append(l.registry.Methods, constant("no", "No"), constant("yes", "Yes"))
	return l
}

func TestVoteCountsAbstentionsAndAwaitsMissingReplies(t *testing.T) {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		switch {
		case strings.Contains(r.Last(), "refuse"):
			return scripted.Reply{Finish: "content_filter"}
		case strings.Contains(r.Last(), "outage"):
			return scripted.Reply{Status: 500}
		}
		return scripted.Reply{Text: "Yes"}
	})
	l := newBallot(t)
	cell := l.run(set("models.m.base_url=" + server.URL)).Cells[3]
	items := l.items(cell)
	if items[0].Prediction.Label != "Yes" || items[1].Prediction.Label != "No" || items[1].Counts["abstentions"] != 1 || items[2].Status != "error" {
		t.Errorf("%+v", items)
	}
	if cell.Params["of.3"] != "asked" {
		t.Errorf("params %v", cell.Params)
	}
}

func TestVoteHasAnotherIDWhenAVoterChanges(t *testing.T) {
	l := newBallot(t)
	before, after := l.cells(experiments.Options{}), l.cells(set("models.m.temperature=0.5"))
	if before[0].ID != after[0].ID || before[3].ID == after[3].ID {
		t.Errorf("ids %s and %s", before[3].ID, after[3].ID)
	}
	if before[2].Calls.ToMake != 3 || before[3].Calls.ToMake != 0 {
		t.Errorf("the vote plans calls of its own: %+v", before[3].Calls)
	}
}

func TestVoteRefusesBadVoters(t *testing.T) {
	for of, want := range map[string]string{
		`["no", "askd"]`: `did you mean "asked"`,
		`["no", "vote"]`: "refers to itself: vote → vote",
		`["no"]`:         "two cells or more",
	} {
		if _, err := newBallot(t).tryRun(set("system.vote.of=" + of)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("of = %s: %v, want %q", of, err, want)
		}
	}
}
