package cli_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

const probableHead = `task = "classify"
metrics = ["AP:Yes", "1-ECE", "F1:Yes"]
resamples = 100
[[dataset]]
name   = "talk"
format = "table"
train  = "train.csv"
dev    = "dev.csv"
test   = "test.csv"
`

func probableRows(first, n int) string {
	rows := "id,text,label\n"
	for i := first; i < first+n; i++ {
		rows += fmt.Sprintf("r%d,%s row%[1]d,%[3]s\n", i, []string{"taxes rose", "thank you", "good night"}[i%3], []string{"Yes", "No", "No"}[i%3])
	}
	return rows
}

func newProbableProject(t *testing.T, systems string) *project {
	p := newBareProject(t, probableHead+systems, scripted.Always(scripted.Reply{Text: `{"label": "Yes"}`}))
	p.write("train.csv", probableRows(100, 90))
	p.write("dev.csv", probableRows(0, 6))
	p.write("test.csv", probableRows(50, 3))
	return p
}

const probableSystems = `
[models.m]
provider = "openai"
base_url = %[1]q
model    = "m"
[[system]]
name   = "tuned"
method = "embedding-logistic"
model  = "m"
class_weight   = "none"
tune_threshold = "F1:Yes"
[[system]]
name   = "chat"
method = "zero-shot"
model  = "m"
`

func TestATunedClassifierGoesThroughEveryCommand(t *testing.T) {
	p := newProbableProject(t, probableSystems)
	plan, _ := p.claimgrid(0, "plan", p.path("grid.toml"), "--data", p.dir, "--cache", p.path("cache"), "--only", "system=tuned")
	if !strings.Contains(plan, " 96 ") || len(p.server.Requests()) > 0 {
		t.Errorf("the plan does not count each text once:\n%s", plan)
	}
	cells, _ := p.cellsByLabel()
	if _, madeUp := cells["chat"].Metrics["AP:Yes"]; madeUp || cells["tuned"].Metrics["AP:Yes"].Value != 1 {
		t.Errorf("scores %v and %v", cells["chat"].Metrics, cells["tuned"].Metrics)
	}
	p.claimgrid(0, p.runArgs("again", "--offline")...)
	p.sameResults("out", "again")
	if row := p.exported(p.path("out"))[0]; !strings.HasPrefix(row["prediction.probabilities"], `{"No":0.`) ||
		!strings.HasPrefix(row["prediction.threshold"], `{"label":"Yes","value":0.`) {
		t.Errorf("exported %v", row)
	}
	p.claimgrid(0, "compare", p.path("out"))
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"), "--with-data")
	if choice := p.selection(p.path("out")); choice.Candidates[0].Name != "tuned" {
		t.Errorf("chose %+v", choice.Candidates[0])
	}
	p.claimgrid(0, "submit", p.path("out"), "--data", p.dir, "--cache", p.path("cache"), "--out", p.path("submission"))
	if err := os.RemoveAll(p.path("cache")); err != nil {
		t.Fatal(err)
	}
	p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))
	// As they were stored before probabilities were kept.
	p.claimgrid(0, "replay", p.alter("items.jsonl", `"probabilities":\{[^}]*\},`, ""), "--out", p.path("replayed"))
	p.claimgrid(1, "replay", p.alter("items.jsonl", `"probabilities":\{"No":0\.`, `"probabilities":{"No":0.0`), "--out", p.path("replayed"))
}

func TestReplayAllowsARegressionItsLastDigits(t *testing.T) {
	p := newProbableProject(t, "[[system]]\nmethod = 'tfidf-logistic'\ntune_threshold = 'F1:Yes'\n")
	cells, _ := p.cellsByLabel()
	items := cells["tfidf-logistic"].ID + "/items.jsonl"
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"), "--with-data")
	replay := func(status int, bundle string) { p.claimgrid(status, "replay", bundle, "--out", p.path("replayed")) }
	nearScore := func() string {
		return p.alter("summary.json", `("1-ECE": \{\s*"value": 0\.\d{4})(\d{6})`, "${1}000000")
	}
	replay(1, nearScore()) // no probability accounts for it
	replay(1, p.alter(items, `("probabilities":\{"No":0\.)`, "${1}00"))

	if err := os.Rename(p.alter(items, `("probabilities":\{"No":0\.\d{4})\d+`, "$1"), p.path("run.zip")); err != nil {
		t.Fatal(err)
	}
	replay(0, p.path("run.zip"))
	replay(0, nearScore())
	replay(0, p.alter(items, `(threshold = |"value":)0\.5\b`, "${1}0.5001"))
	replay(1, p.alter(items, `(threshold = |"value":)0\.5\b`, "${1}0.51"))
	replay(1, p.alter("summary.json", `("1-ECE": \{\s*"value": 0\.)`, "${1}0"))
}

func TestScoreReadsProbabilities(t *testing.T) {
	yes := []float64{0.9, 0.6, 0.1, 0.4, 0.2, 0.3} // the gold is Yes for the first and the fourth
	write := func(p *project, header string, row func(i int, p float64) string) {
		for i, probability := range yes {
			header += row(i, probability) + "\n"
		}
		p.write("mine", header)
	}
	score := func(p *project, status int) string {
		stdout, stderr := p.claimgrid(status, "score", "--task", "classify", "--format", "table",
			"--gold", p.path("dev.csv"), "--pred", p.path("mine"), "--metrics", "AP:Yes,accuracy")
		return stdout + stderr
	}
	p := newProbableProject(t, "")
	for header, row := range map[string]func(int, float64) string{
		"id,prediction,p_Yes\n":           func(i int, p float64) string { return fmt.Sprintf("r%d,No,%v", i, p) },
		"prob_no,prediction,prob_yes\n":   func(_ int, p float64) string { return fmt.Sprintf("%.2f,No,%v", 1-p, p) },
		"id\tprediction\tprobabilities\n": func(i int, p float64) string { return fmt.Sprintf("r%d\tNo\t{'Yes': %v, 'No': %v}", i, p, 1-p) },
		"id,p_Yes\n":                      func(i int, p float64) string { return fmt.Sprintf("r%d,%v", i, p) },
		"p_Yes\n":                         func(_ int, p float64) string { return fmt.Sprint(p) },
		"P No,P Yes\n":                    func(_ int, p float64) string { return fmt.Sprintf("%.2f,%v", 1-p, p) },
		"": func(i int, p float64) string {
			return fmt.Sprintf(`{"id": "r%d", "label": "No", "probabilities": {"Yes": %v, "No": %v}}`, i, p, 1-p)
		},
	} {
		write(p, header, row)
		if output := score(p, 0); !strings.Contains(output, "0.8333") {
			t.Errorf("%q:\n%s", header, output)
		}
	}
	write(p, "id,prediction,p_Yes\n", func(i int, p float64) string { return fmt.Sprintf("r%d,No,%v", i, p*1.5) })
	if output := score(p, 0); !strings.Contains(output, `the probability of "Yes" is 1.35`) || !strings.Contains(output, "0.2500") {
		t.Errorf("with one above 1:\n%s", output)
	}
	write(p, "id,prediction\n", func(i int, _ float64) string { return fmt.Sprintf("r%d,No", i) })
	if output := score(p, 2); !strings.Contains(output, "AP:Yes scores probabilities") {
		t.Errorf("without any:\n%s", output)
	}

	write(p, "id,p_Yes\n", func(i int, p float64) string { return fmt.Sprintf("r%d,%v", i, p) })
	contains(t, score(p, 0), "0.6667") // the accuracy of the likeliest labels
	p.write("grid.toml", probableHead+"[[system]]\nmethod = 'predictions'\npath = 'mine'\nthreshold_label = 'Yes'\ngrid.threshold = [0.4, 0.7]")
	cells, _ := p.cellsByLabel()
	for label, want := range map[string]float64{"predictions threshold=0.4": 0.8, "predictions threshold=0.7": 2.0 / 3} {
		if got := cells[label].Metrics["F1:Yes"].Value; math.Abs(got-want) > 1e-12 {
			t.Errorf("%s: F1 %v, want %v", label, got, want)
		}
	}
}

func TestAProgramsProbabilitiesAreChecked(t *testing.T) {
	const system = "[[system]]\nmethod = 'command'\nname = 'mine'\ncommand = COMMAND\nparams.reply = '\"label\": \"No\", \"probabilities\": %s'\n"
	for given, flaw := range map[string]string{
		`{"No": 0.7, "Yes": 0.3}`: "",
		`{"Yes": 0.3}`:            "",
		`{"Yes": null}`:           "has a null",
		`{"No": 0.7, "Yes": 0.7}`: "sum to 1.4",
		`{"No": 2, "Yes": -1}`:    "not from 0 to 1",
		`{"no": 0.7, "Yes": 0.3}`: `lack the reply's label "No"`,
		`[0.7, 0.3]`:              "is not an object",
	} {
		p := newProbableProject(t, "")
		p.runStandIn(0, probableHead+fmt.Sprintf(system, given))
		cell, items := p.labelled("mine")
		got := items[0]
		kept, warned := got.Prediction.Probabilities["Yes"] == 0.3, strings.Contains(fmt.Sprint(cell.Warnings), "are left out")
		if kept != (flaw == "") || kept == warned || got.Status != results.StatusOK || got.Prediction.Label != "No" {
			t.Errorf("%s: got %+v", given, got)
		}
		contains(t, fmt.Sprint(got.Notes), flaw)
	}

	p := newProbableProject(t, "")
	p.runStandIn(3, probableHead+fmt.Sprintf(system, `{"No": 2, "Yes": -1}`)+"threshold = 0.5\nthreshold_label = 'Yes'")
	if _, items := p.labelled("mine"); items[0].Prediction.Label != "" || !strings.Contains(items[0].Error, "a threshold needs") {
		t.Errorf("with a threshold: got %+v", items[0])
	}

	p = newProbableProject(t, "")
	p.runStandIn(0, probableHead+fmt.Sprintf(system, `{"No": 0.7, "Yes": 0.3}`)+"tune_threshold = 'F1:Yes'")
	log := p.read("method.log")
	_, items := p.labelled("mine")
	learnt := strings.Count(log, `"gold"`)
	if asked := strings.Count(log, " row") - learnt; items[0].Prediction.Label != "Yes" || learnt != 81*p.starts("method") || asked != 9+6 {
		t.Errorf("got %+v from a program that was given\n%s", items[0], log)
	}
}

func TestAnExportIsAPredictionFile(t *testing.T) {
	p := newProbableProject(t, "[[system]]\nname = 'mine'\nmethod = 'tfidf-logistic'\nthreshold = 0\nthreshold_label = 'Yes'")
	before, _ := p.cellsByLabel("--only", "mine")
	p.claimgrid(0, "export", p.path("out"), "--only", "mine", "--out", p.path("mine.csv"))
	p.write("grid.toml", probableHead+"[[system]]\nname = 'read'\nmethod = 'predictions'\npath = 'mine.csv'")
	after, _ := p.cellsByLabel()
	for _, metric := range []string{"1-ECE", "F1:Yes"} {
		if got, want := after["read"].Metrics[metric].Value, before["mine"].Metrics[metric].Value; got != want || want == 0 {
			t.Errorf("%s is %v, want %v", metric, got, want)
		}
	}
}

func TestAVoteNamesTheVoterThatWasTuned(t *testing.T) {
	p := newProbableProject(t, probableSystems+"[[system]]\nmethod = 'vote'\nof = ['tuned', 'chat']")
	_, items := p.cellsByLabel()
	contains(t, fmt.Sprint(items["vote"][0].Notes), "voter tuned: threshold = ")
}

func TestAColumnOfProbabilitiesCanBeNamedBesideTheGold(t *testing.T) {
	p := newProbableProject(t, "[[system]]\nmethod = 'predictions'\npath = 'mine.csv'\ncolumn = 'p_Yes'")
	p.write("mine.csv", "id,label,p_Yes\nr0,Yes,0.1\nr1,No,0.2\nr2,No,0.9\nr3,Yes,0.8\nr4,No,0\nr5,No,0\n")
	if cells, _ := p.cellsByLabel(); cells["predictions"].Metrics["F1:Yes"].Value != 0.5 {
		t.Errorf("the scores are %v", cells["predictions"].Metrics)
	}
}
