package experiments_test

import (
	"context"
	"os"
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

func TestAMethodIsBuiltAgainOnlyAfterStepsWerePaidFor(t *testing.T) {
	l, _ := newCleanLab(t, cleanConfig+"[[system]]\nmethod = 'asking'\nmodel = 'm'\nlearns = true\n", cleaner)
	builds := 0
	l.registry.Methods = append(l.registry.Methods, asking(&builds))
	for _, want := range []int{2, 1} {
		builds = 0
		summary := l.run(experiments.Options{Only: []string{"system=asking"}})
		if builds != want || summary.Cells[0].N != 2 || summary.Cells[0].Failed != 0 || len(summary.Prepared) != 2 {
			t.Errorf("%d builds, not %d, gave %+v", builds, want, summary)
		}
	}
}

func TestNoTrainingRowIsPaidForIfNoRowIsLeftToScore(t *testing.T) {
	l, server := newCleanLab(t, cleanConfig, cleaner)
	l.write("dev.csv", "post,normalized claim\nlook at the photo,The ferry sank\n")
	if summary := l.run(set()); len(summary.Cells) > 0 || len(server.Requests()) != 1 {
		t.Errorf("%d requests gave %+v", len(server.Requests()), summary)
	}
}

// tunedModel is a hosted fine-tuning of the model "m".
const tunedModel = "[models.tuned]\nfrom = 'm'\ntrain = { epochs = 1 }\n"

func TestFaultsOfATrainingComeBeforeThePaidSteps(t *testing.T) {
	const priced = "input_price = 1\noutput_price = 1\nmax_tokens = 50\n"
	l, server := newCleanLab(t, cleanConfig+priced+tunedModel+"[[system]]\nmethod = 'zero-shot'\nmodel = 'tuned'\n", cleaner)
	e, err := l.load(set())
	if err != nil {
		t.Fatal(err)
	}
	_, err = e.Run(t.Context(), experiments.RunOptions{Out: l.out(), Cache: t.TempDir(), Budget: new(5.0)})
	if !fault.IsInput(err) || !strings.Contains(err.Error(), "--budget can't limit") || len(server.Requests()) > 0 {
		t.Errorf("after %d requests: %v", len(server.Requests()), err)
	}
}

// translated is a config whose dataset "posts" has two translated copies.
const translated = postsConfig + `
[[dataset]]
name      = "copy"
from      = "posts"
languages = ["deu", "fra"]
prepare   = { method = "translate", model = "m" }
` + chatModel

func TestPlanTellsRowsThatAwaitRepliesFromTheirSource(t *testing.T) {
	l := newLab(t, translated+tunedModel+"[[system]]\nmethod = 'zero-shot'\nmodel = 'tuned'\n", posts())
	if plan := l.fullPlan(set()); len(plan.Trainings) != 3 {
		t.Errorf("three datasets need these trainings: %+v", plan.Trainings)
	}
}

func TestARunStaysWithinItsPlanWhenRowsAwaitReplies(t *testing.T) {
	const system = `
[models.e]
from  = "m"
model = "e"
[[system]]
method    = "fixed-icl"
model     = "m"
retriever = { method = "dense", model = "e" }
`
	flagged := postsConfig + "[[dataset]]\nname = 'clean'\nfrom = 'posts'\nprepare = { method = 'flag', model = 'm' }\n" + chatModel
	for _, config := range []string{translated, flagged} {
		l, _ := newCleanLab(t, config+system, cleaner)
		total, made := l.fullPlan(set()).Total, 0
		for _, use := range l.run(set()).Models {
			made += use.Calls
		}
		if made < total.Seen || made > total.ToMake {
			t.Errorf("%d calls were made after the plan %+v", made, total)
		}
	}
}

func TestAStepsModelMayNotLeakScoredRows(t *testing.T) {
	const config = postsConfig + `evaluate = false
[[dataset]]
name     = "copy"
from     = "posts"
language = "deu"
prepare  = { method = "translate", model = "tuned" }
evaluate = false
[[dataset]]
name     = "scored"
format   = "ct25-claimnorm"
language = "eng"
train    = "train.csv"
[[system]]
method        = "fixed-icl"
model         = "m"
examples_from = ["copy"]
[models.tuned]
from  = "m"
train = { epochs = 1, on = ["posts"] }
` + chatModel
	l := newLab(t, "baselines = false\nsplits = ['train']\n"+config, posts())
	if warnings := strings.Join(l.cells(set())[0].Warnings, "\n"); !strings.Contains(warnings, `rows that model "tuned" was trained on`) {
		t.Errorf("without folds: %q", warnings)
	}
	if _, err := l.tryRun(set("dataset.scored.folds=2")); !fault.IsInput(err) || !strings.Contains(err.Error(), "held-out folds") {
		t.Errorf("with folds: %v", err)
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
		"model = 'm'\nprompt = 'bad.tmpl'":              "bad.tmpl",
	} {
		l, server := newCleanLab(t, cleanConfig+second+keys, cleaner)
		l.write("bad.tmpl", "{{.Text")
		if _, err := l.tryRun(set()); !fault.IsInput(err) || !strings.Contains(err.Error(), want) || len(server.Requests()) > 0 {
			t.Errorf("%s: after %d requests: %v", keys, len(server.Requests()), err)
		}
		if _, err := os.Stat(l.out()); err == nil {
			t.Errorf("%s: the results folder was made", keys)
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

func TestASharedDeploymentIsRefusedBeforeThePaidSteps(t *testing.T) {
	t.Setenv("AZURE_OPENAI_API_KEY", "key")
	l, server := newCleanLab(t, translated+`
[models.base]
provider = "azure"
base_url = "http://127.0.0.1:1"
model    = "base"
[models.tuned]
from  = "base"
train = { epochs = 1, deployment = "one" }
[[system]]
method = "zero-shot"
model  = "tuned"
`, cleaner)
	if _, err := l.tryRun(set()); !fault.IsInput(err) || !strings.Contains(err.Error(), "both name the deployment") || len(server.Requests()) > 0 {
		t.Errorf("after %d requests: %v", len(server.Requests()), err)
	}
}
