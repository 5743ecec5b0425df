package experiments_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

const reflectConfig = "baselines = false\n" + postsConfig + chatModel + "[[system]]\nmethod = 'reflect'\nmodel = 'm'\n"

var draftIn = regexp.MustCompile(`<draft>\n(.*)\n</draft>`)

// editor drafts "draft SEED" for the post "one post", revises by the table, and gives the judge's reply.
// A claim that the table lacks is left as it is, and "?" is an unreadable reply.
func editor(revisions map[string]string, verdict string) func(scripted.Request) scripted.Reply {
	return func(r scripted.Request) scripted.Reply {
		claim := fmt.Sprint("draft ", r.Body["seed"])
		if draft := draftIn.FindStringSubmatch(r.Last()); draft != nil {
			claim = draft[1]
			if next, ok := revisions[claim]; ok {
				claim = next
			}
		}
		switch {
		case strings.Contains(r.Last(), "<candidate"):
			return scripted.Reply{Text: verdict}
		case claim == "?":
			return scripted.Reply{Text: "Looks fine to me."}
		case claim == "down":
			return scripted.Reply{Status: http.StatusBadRequest}
		}
		return scripted.Reply{Text: fmt.Sprintf(`{"normalized_claim": %q}`, claim)}
	}
}

func onePost() map[string]string {
	files := posts()
	files["dev.csv"] = "post,normalized claim\nthe old bridge is shut,A claim\n"
	return files
}

func TestReflection(t *testing.T) {
	type edits = map[string]string
	for _, c := range []struct {
		name, settings string
		revisions      edits
		verdict        string
		outputs        string // ini, ref and sel: each claim or failure
		counts         string // rounds, changed by ref and by sel, unstable, failed candidates, calls
	}{
		{"revised twice", "", edits{"draft 10": "b", "b": "c"}, `{"best": 3}`, "draft 10|c|draft 12", "3 1 1 0 0 9"},
		{"spacing is no change", "", edits{"draft 10": "draft  10"}, `{"best": 1}`, "draft 10|draft 10|draft 10", "1 0 0 0 0 7"},
		{"never stable", "max_rounds = 1\nselect = false", edits{"draft 10": "b", "b": "c"}, "", "draft 10|b", "1 1 0 1 0 2"},
		{"no rounds", "max_rounds = 0", nil, "2", "draft 10|draft 10|draft 11", "0 0 1 0 0 4"},
		{"candidates agree", "", edits{"draft 11": "draft 10", "draft 12": "draft 10"}, "never asked", "draft 10|draft 10|draft 10", "1 0 0 0 0 8"},
		{"unreadable judge", "", nil, "1 or 2", "draft 10|draft 10|unreadable", "1 0 0 0 0 7"},
		{"judge out of range", "", nil, `{"best": 4}`, "draft 10|draft 10|unreadable", "1 0 0 0 0 7"},
		{"unreadable revision", "", edits{"draft 10": "?"}, `{"best": 1}`, "draft 10|unreadable|draft 11", "1 0 0 0 1 7"},
		{"an outage is not a dropped candidate", "", edits{"draft 11": "down"}, `{"best": 1}`, "draft 10|draft 10|error", "1 0 0 0 0 6"},
	} {
		server := scripted.New(t, editor(c.revisions, c.verdict))
		l := newLab(t, reflectConfig+c.settings, onePost())
		cells := l.run(set("models.m.base_url="+server.URL, "models.m.seed=10")).Cells
		var outputs []string
		for _, cell := range cells {
			if item := l.items(cell)[0]; item.Status == "ok" {
				outputs = append(outputs, item.Prediction.Text)
			} else {
				outputs = append(outputs, item.Status)
			}
		}
		n := cells[0].Counts
		counts := fmt.Sprint(n["rounds"], n["changed-by-ref"], n["changed-by-sel"], n["unstable"], n["failed-candidates"], len(l.items(cells[len(cells)-1])[0].Steps))
		if got := strings.Join(outputs, "|"); got != c.outputs || counts != c.counts {
			t.Errorf("%s: %s with counts %s, want %s with %s", c.name, got, counts, c.outputs, c.counts)
		}
	}
}

func TestEveryStepOfReflectionHasTheUsersGuidelinesAndItsOwnTemperature(t *testing.T) {
	server := scripted.New(t, editor(nil, `{"best": 1}`))
	files := onePost()
	files["rules.txt"] = "Never use {{adverbs}}.\n"
	judge := fmt.Sprintf("[models.judge]\nprovider = 'openai'\nmodel = 'judge'\ntemperature = 1\nbase_url = %q\n", server.URL)
	settings := "guidelines = 'rules.txt'\nprompting = 'fixed-icl'\ncandidates = 4\ntemperatures = [0.5, 0.9]\njudge = 'judge'\n"
	l := newLab(t, reflectConfig+settings+judge, files)
	cell := l.run(set("models.m.base_url="+server.URL, "models.m.temperature=0.2")).Cells[0]

	got := map[string]int{}
	for _, r := range server.Requests() {
		got[fmt.Sprint(r.Model, " at ", r.Body["temperature"], " with ", len(r.Messages))]++
		if system := r.Messages[0].Content; !strings.Contains(system, "Never use {{adverbs}}.") || strings.Contains(system, "hashtags") {
			t.Errorf("a system message is %s", system)
		}
	}
	want := map[string]int{"m at 0.2 with 6": 1, "m at 0.5 with 6": 1, "m at 0.9 with 6": 2, "m at 0 with 2": 4, "judge at 0 with 2": 1}
	if fmt.Sprint(got) != fmt.Sprint(want) || cell.Counts["examples"] != 2 {
		t.Errorf("requests %v, counts %v", got, cell.Counts)
	}

	l.write("own.tmpl", "{{range .Examples}}{{.Post}}{{end}} {{.Post}}")
	if _, err := l.tryRun(set("system.reflect.prompt=own.tmpl")); err == nil || !strings.Contains(err.Error(), "never shows the guidelines") {
		t.Errorf("a prompt that leaves out the user's guidelines gave %v", err)
	}
}

// planned returns a plan's total.
func (l *lab) planned(options experiments.Options) experiments.Calls {
	l.Helper()
	return l.fullPlan(options).Total
}

// The model here is the worst case: no claim is ever stable and no two are alike.
func TestThePlanOfAReflectionIsAnUpperBoundThatCanBeReached(t *testing.T) {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		claim := fmt.Sprint(r.Body["seed"], draftIn.FindString(r.Last()))
		return scripted.Reply{Text: fmt.Sprintf(`{"normalized_claim": "%x", "best": 1}`, claim)}
	})
	l := newLab(t, reflectConfig+"max_rounds = 1\n[[system]]\nmethod = 'direct'\nmodel = 'm'\n", posts())
	paid := 0
	for _, step := range []struct {
		only, set string
		calls     int // for each of 3 posts
		bound     bool
	}{
		{"system=direct", "system.reflect.max_rounds=1", 1, false},
		{"system=reflect", "system.reflect.max_rounds=1", 2 + 3 + 1, true}, // the first draft is direct's
		{"system=reflect", "system.reflect.max_rounds=3", 3*2 + 1, true},
		{"system=reflect", "system.reflect.max_rounds=3", 0, false},
	} {
		options := experiments.Options{Only: []string{step.only}, Set: []string{"models.m.base_url=" + server.URL, step.set}}
		plan := l.planned(options)
		l.run(options)
		made := len(server.Requests()) - paid
		paid += made
		if plan.ToMake != 3*step.calls || plan.AtMost != step.bound || made != plan.ToMake {
			t.Errorf("%v: planned %+v, and made %d", step, plan, made)
		}
	}
}

func TestReflectionSharesOneFineTuningWithDirect(t *testing.T) {
	tuned := "[models.tuned]\nfrom = 'base'\ntrain = { choose_on = 'train' }\n[models.base]\nprovider = 'local'\nmodel = 'owner/model'\n"
	systems := "[[system]]\nmodel = 'tuned'\nname = 's'\ngrid.method = ['direct', 'reflect']\ngrid.prompting = ['zero-shot', 'fixed-icl']\nmax_rounds = 1\n"
	files := posts()
	for i := range 20 {
		files["train.csv"] += fmt.Sprintf("post %d,Claim %[1]d\n", i)
	}
	l := newLab(t, postsConfig+tuned+systems, files)
	e, err := l.load(experiments.Options{})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := e.Plan(t.Context(), filepath.Join(l.dir, "cache"))
	if err != nil {
		t.Fatal(err)
	}
	if len(plan.Trainings) != 1 || !plan.Total.AtMost {
		t.Errorf("%d trainings, and the calls %+v", len(plan.Trainings), plan.Total)
	}
}
