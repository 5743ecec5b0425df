package experiments_test

import (
	"context"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// asking returns a method that asks the model "m" twice, the second time about the first reply.
// It counts its builds, and learns from the train split if its key "learns" says so.
func asking(builds *int) runners.Definition {
	return runners.Definition{
		Task: datasets.Normalize, Name: "asking",
		Keys: []settings.Key{{Name: "model", Kind: settings.Model, Required: true}, {Name: "learns", Kind: settings.Bool, Default: false}},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) {
			*builds++
			if spec.Bool("learns") {
				if _, err := env.Train(); err != nil {
					return nil, err
				}
			}
			model, err := env.Models.Model(spec.Spec("model"))
			return runners.MethodFunc(func(ctx context.Context, in datasets.Input) (runners.Outputs, error) {
				text := in.Text
				for _, step := range []string{"first", "second"} {
					messages := []models.Message{{Role: "user", Content: step + " " + in.ID + " " + text}}
					reply, err := model.Chat(ctx, models.Request{Step: step, Messages: messages})
					if err != nil {
						return nil, err
					}
					text = reply.Text
				}
				return runners.One(answers.Prediction{Text: text}), nil
			}), err
		},
	}
}

func TestAMethodIsBuiltOnceOnPreparedRows(t *testing.T) {
	l, _ := newCleanLab(t, cleanConfig+"[[system]]\nmethod = 'asking'\nmodel = 'm'\nlearns = true\n", cleaner)
	builds := 0
	l.registry.Methods = append(l.registry.Methods, asking(&builds))
	summary := l.run(experiments.Options{Only: []string{"system=asking"}})
	if builds != 1 || summary.Cells[0].N != 2 || summary.Cells[0].Failed != 0 || len(summary.Prepared) != 2 {
		t.Errorf("%d builds gave %+v", builds, summary)
	}
}

func TestFaultsComeBeforeThePaidStepsOfAnotherSystem(t *testing.T) {
	const second = `
[models.locked]
from        = "m"
api_key_env = "CLAIMGRID_UNSET_KEY"
[[dataset]]
name   = "far"
format = "ct25-claimnorm"
train  = "gone.csv"
evaluate = false
[[system]]
name   = "second"
method = "fixed-icl"
`
	for keys, want := range map[string]string{
		`model = "locked"`: "CLAIMGRID_UNSET_KEY",
		"model = 'm'\nexamples_from = ['clean', 'far']": "gone.csv",
		"model = 'm'\nprompt = 'none.tmpl'":             "none.tmpl",
	} {
		l, server := newCleanLab(t, cleanConfig+second+keys, cleaner)
		if _, err := l.tryRun(set()); !fault.IsInput(err) || !strings.Contains(err.Error(), want) || len(server.Requests()) > 0 {
			t.Errorf("%s: after %d requests: %v", keys, len(server.Requests()), err)
		}
	}
}

func TestABadTemplateStopsTheRunBeforeItsRowsArePrepared(t *testing.T) {
	l, server := newCleanLab(t, cleanConfig, cleaner)
	l.write("bad.tmpl", "{{.Pots}}")
	if _, err := l.tryRun(set(`system.icl.prompt="bad.tmpl"`)); !fault.IsInput(err) || len(server.Requests()) > 0 {
		t.Errorf("after %d requests: %v", len(server.Requests()), err)
	}
}

func TestPlanBoundsTheCallsBehindAMissingReply(t *testing.T) {
	const items = 3
	server := scripted.New(t, scripted.Always(scripted.Reply{Text: "a claim"}))
	l := newLab(t, postsConfig+"[[system]]\nmethod = 'asking'\nmodel = 'm'\n"+chatModel+"input_price = 1e6\noutput_price = 1e6\n", posts())
	l.registry.Methods = append(l.registry.Methods, asking(new(int)))
	options := set("models.m.base_url=" + server.URL)

	if got := l.fullPlan(options).Total; got.Seen != items || got.ToMake != items || got.AtMost || !got.Unbounded {
		t.Errorf("a method that states no bound: %+v", got)
	}
	l.registry.Methods[len(l.registry.Methods)-1].MaxCalls = func(_ runners.Env, spec *settings.Spec, _ datasets.Input) models.MaxCalls {
		return models.MaxChats(2, spec.Spec("model"), 0)
	}
	got := l.fullPlan(options).Total
	if got.Seen != items || got.ToMake != 2*items || !got.AtMost || got.Unbounded || got.SeenCost <= 0 || got.Usage.Cost <= got.SeenCost {
		t.Errorf("a method that makes at most two calls: %+v", got)
	}
	l.run(options)
	if got := l.fullPlan(options).Total; got != (experiments.Calls{Cached: 2 * items}) || len(server.Requests()) != 2*items {
		t.Errorf("after %d requests: %+v", len(server.Requests()), got)
	}
}
