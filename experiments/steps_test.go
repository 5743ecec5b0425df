package experiments_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/bundle"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

const cleanConfig = `
task      = "normalize"
baselines = false
[[dataset]]
name     = "posts"
format   = "ct25-claimnorm"
language = "eng"
train    = "train.csv"
dev      = "dev.csv"
evaluate = false
[[dataset]]
name    = "clean"
from    = "posts"
prepare = ["tidy", { method = "same-language" }, { method = "flag", model = "m" }]
[[system]]
name   = "icl"
method = "fixed-icl"
model  = "m"
k      = 9
` + chatModel + "retries = 0\n"

// cleaner flags, refuses and garbles by a post's words, and translates into capitals.
func cleaner(r scripted.Request) scripted.Reply {
	switch last, system := r.Last(), r.Messages[0].Content; {
	case strings.Contains(last, "FILTER"):
		return scripted.Reply{Finish: "content_filter"}
	case strings.HasPrefix(system, "Translate"):
		return scripted.Reply{Text: strings.ToUpper(last)}
	case !strings.Contains(system, "needs_media"):
		return scripted.Reply{Text: `{"normalized_claim": "a claim"}`}
	case strings.Contains(last, "GARBLE"):
		return scripted.Reply{Text: `{"mismatch": false}`}
	default:
		return scripted.Reply{Text: fmt.Sprintf(`{"mismatch": false, "needs_media": %t, "unsupported": false}`, strings.Contains(last, "photo"))}
	}
}

func newCleanLab(t *testing.T, config string, script func(scripted.Request) scripted.Reply) (*lab, *scripted.Server) {
	server := scripted.New(t, script)
	return newLab(t, strings.Replace(config, "http://127.0.0.1:1/v1", server.URL, 1), map[string]string{
		"train.csv": "post,normalized claim\nthe bridge is shut None,The bridge is shut\nthe bridge in this photo,The bridge is old\nthe bridge FILTER,The bridge is bad\n",
		"dev.csv": "post,normalized claim\nlook at the photo,The ferry sank\nthe bridge is new,The bridge is new\n" +
			"the bridge has fallen,पुल गिर गया\nthe bridge GARBLE,The bridge is long\n",
	}), server
}

func TestCleanRowsFeedExamplesAndEvaluation(t *testing.T) {
	l, server := newCleanLab(t, cleanConfig, cleaner)
	if plan := l.fullPlan(set()); plan.Shared.ToMake != 6 || plan.Total.ToMake != 9 || !plan.Total.AtMost || !plan.Cells[0].ItemsAtMost || len(server.Requests()) > 0 {
		t.Errorf("the plan before the run: %+v", plan)
	}
	summary := l.run(set())
	cell := summary.Cells[0]
	if len(summary.Cells) != 1 || cell.Prepared != "tidied, cleaned" || cell.N != 2 || cell.Failed != 0 || len(server.Requests()) != 8 {
		t.Fatalf("%d requests gave %+v", len(server.Requests()), summary.Cells)
	}
	for i, item := range l.items(cell) {
		if item.ID != []string{"1", "3"}[i] || len(item.Examples) != 1 || item.Examples[0].Text != "the bridge is shut" {
			t.Errorf("item %s has the examples %+v", item.ID, item.Examples)
		}
	}
	if !slices.Contains(summary.Warnings, `dataset "clean": split dev: step flag kept rows unchecked, with the status unreadable (1 of 4 rows)`) {
		t.Errorf("warnings %q", summary.Warnings)
	}

	train, dev := summary.Prepared[0], summary.Prepared[1]
	if train.Before != 3 || train.After != 1 || train.Changed != 1 || !maps.Equal(train.Dropped, map[string]int{"needs-media": 1, "filtered": 1}) ||
		dev.Before != 4 || dev.After != 2 || !maps.Equal(dev.Dropped, map[string]int{"needs-media": 1, "language": 1}) {
		t.Errorf("prepared: %+v", summary.Prepared)
	}
	stored, _ := os.ReadFile(filepath.Join(l.out(), dev.File))
	var row results.PreparedRow
	lines := strings.Split(strings.TrimSpace(string(stored)), "\n")
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &row); err != nil || len(lines) != 2 || row != (results.PreparedRow{
		ID: "2", Input: "the bridge has fallen", Gold: "पुल गिर गया", Dropped: "language", Step: "same-language",
		Detail: "the text is in Latin script and the reference in Devanagari script",
	}) {
		t.Errorf("the dropped rows: %s", stored)
	}

	if plan := l.fullPlan(set("system.icl.k=0")); plan.Total.ToMake != 2 || plan.Total.AtMost || plan.Cells[0].Items != 2 {
		t.Errorf("the plan once the clean-up is cached: %+v", plan)
	}
	archive := filepath.Join(l.dir, "run.zip")
	if _, err := bundle.Pack(t.Context(), l.registry, l.out(), archive, bundle.PackOptions{WithData: true}); err != nil {
		t.Fatal(err)
	}
	again, err := bundle.Replay(t.Context(), l.registry, archive, bundle.ReplayOptions{Out: t.TempDir()})
	if err != nil || len(again.Differences) > 0 || fmt.Sprint(again.Summary.Prepared) != fmt.Sprint(summary.Prepared) || len(server.Requests()) != 8 {
		t.Errorf("replay: %v, %q, %d requests", err, again.Differences, len(server.Requests()))
	}

	if strict := l.run(set(`dataset.clean.prepare=[{method="flag", model="m", unreadable="drop", splits=["dev"]}]`)); len(strict.Prepared) != 1 ||
		strict.Prepared[0].Dropped["unreadable"] != 1 || strict.Cells[0].Inputs == cell.Inputs {
		t.Errorf("with other steps: %+v", strict.Prepared)
	}
	if _, err := folders.ReadFile(l.out()+"@1", dev.File); err != nil {
		t.Errorf("the earlier steps' rows were not kept: %v", err)
	}
}

func TestNoCellRunsOnHalfPreparedRows(t *testing.T) {
	var down atomic.Bool
	l, server := newCleanLab(t, cleanConfig, func(r scripted.Request) scripted.Reply {
		if down.Load() && strings.Contains(r.Last(), "in this photo") {
			return scripted.Reply{Status: http.StatusInternalServerError}
		}
		return cleaner(r)
	})
	e, err := l.load(set())
	if err != nil {
		t.Fatal(err)
	}
	offline, err := e.Run(t.Context(), experiments.RunOptions{Out: l.out(), Cache: filepath.Join(l.dir, "cache"), Offline: true})
	if err != nil || !strings.Contains(offline.Cells[0].Incomplete, "split dev is not prepared yet: 3 of 4 rows") || offline.Prepared != nil || len(server.Requests()) > 0 {
		t.Fatalf("offline: %+v, %v", offline, err)
	}

	down.Store(true)
	if summary := l.run(set()); summary.Cells[0].Failed != 2 || len(summary.Prepared) != 1 || len(server.Requests()) != 6 {
		t.Errorf("%d requests gave %+v", len(server.Requests()), summary)
	}
	down.Store(false)
	if summary := l.run(set()); summary.Cells[0].Failed != 0 || len(summary.Prepared) != 2 || len(server.Requests()) != 6+1+2 {
		t.Errorf("resumed, %d requests gave %+v", len(server.Requests()), summary)
	}
}

func TestPreparationStopsAtTheBudget(t *testing.T) {
	l, server := newCleanLab(t, cleanConfig+"input_price = 1e6\noutput_price = 1e6\n", cleaner)
	e, err := l.load(set())
	if err != nil {
		t.Fatal(err)
	}
	summary, err := e.Run(t.Context(), experiments.RunOptions{Out: l.out(), Cache: filepath.Join(l.dir, "cache"), Budget: new(1.0)})
	if err != nil || summary.Cells[0].Statuses["stopped"] != 3 || summary.Prepared != nil || len(server.Requests()) > 0 {
		t.Errorf("%d requests gave %+v, %v", len(server.Requests()), summary, err)
	}
}

func TestOnlyTheRowsThatCellsReadArePrepared(t *testing.T) {
	l, server := newCleanLab(t, strings.Replace(cleanConfig, "method = \"fixed-icl\"\nmodel  = \"m\"\nk      = 9", `method = "copy"`, 1), cleaner)
	summary := l.run(experiments.Options{Limit: 2})
	if cell := summary.Cells[0]; cell.N != 1 || len(cell.Slices) == 0 || len(summary.Prepared) != 1 || summary.Prepared[0].Before != 2 || len(server.Requests()) != 2 {
		t.Errorf("%d requests gave %+v", len(server.Requests()), summary)
	}
	summary = l.run(experiments.Options{Limit: 1})
	if len(summary.Cells) != 0 || !slices.Contains(summary.Warnings, `dataset "clean": split dev: its steps leave no rows, so it has no cells`) {
		t.Errorf("with no row left: %+v", summary)
	}
}

func TestTranslatedRowsAreExamplesForALanguageWithoutTrain(t *testing.T) {
	l, server := newCleanLab(t, `
task      = "normalize"
baselines = false
[[dataset]]
name      = "posts"
format    = "ct25-claimnorm"
languages = ["eng", "nld"]
train     = { path = "train.csv", except = "nld" }
dev       = { path = "dev.csv", languages = "nld" }
[[dataset]]
name      = "translated"
from      = "posts/eng"
languages = ["nld", "ces"]
splits    = ["train"]
evaluate  = false
prepare   = [{ method = "translate", model = "m" }]
[[system]]
method        = "fixed-icl"
model         = "m"
examples_from = ["translated/{language}"]
`+chatModel, cleaner)
	options := experiments.Options{Limit: 2}
	bound := l.fullPlan(options).Total
	summary := l.run(options)
	if !bound.AtMost || bound.ToMake != 8 || len(server.Requests()) != 8 {
		t.Errorf("%+v were planned, and %d made", bound, len(server.Requests()))
	}
	if system := server.Requests()[0].Messages[0].Content; !strings.Contains(system, "from English into Dutch") {
		t.Errorf("the prompt is %q", system)
	}
	if p := summary.Prepared; len(p) != 1 || p[0].Dataset != "translated/nld" || p[0].Changed != 2 || p[0].Dropped["filtered"] != 1 || summary.Cells[0].Prepared != "" {
		t.Errorf("prepared: %+v", p)
	}
	var shown []string
	for _, example := range l.items(summary.Cells[0])[1].Examples {
		shown = append(shown, example.ID+" "+example.Answer)
	}
	slices.Sort(shown)
	if !slices.Equal(shown, []string{"translated/nld:0 THE BRIDGE IS SHUT", "translated/nld:1 THE BRIDGE IS OLD"}) {
		t.Errorf("examples %q", shown)
	}
}

func TestFaultsInDatasetsStopTheRunBeforeAnyCall(t *testing.T) {
	for assignment, want := range map[string]string{
		`dataset.clean.from="post"`:                                              `unknown dataset "post" (did you mean "posts"?)`,
		`dataset.clean.from="clean"`:                                             `names a dataset that stands above this one`,
		`dataset.clean.prepare=[{method="tidi"}]`:                                `step 1: unknown method "tidi" (did you mean "tidy"?)`,
		`dataset.clean.prepare=[7]`:                                              `want a table`,
		`dataset.clean.prepare=[{method="flag"}]`:                                `key "model" is missing`,
		`dataset.clean.prepare=[{method="tidy", split=["dev"]}]`:                 `did you mean "splits"?`,
		`dataset.clean.prepare=[{method="tidy", splits=["test"]}]`:               `unknown value "test"`,
		`dataset.clean.prepare=[{method="same-language", among="xx"}]`:           `does not know the language "xx"`,
		`dataset.clean.prepare=[{method="translate", model="m", to="xx"}]`:       `"xx" is no language code`,
		`dataset.clean.prepare=[{method="flag", model="m", prompt="none.tmpl"}]`: `there is no file`,
		`dataset.clean.splits=[]`:                                                `name one split or more`,
		`dataset.clean.splits=["dev"]`:                                           `learns from a train split, which dataset "clean" lacks`,
		`dataset.clean.dev="bare.csv"`:                                           `step same-language: it reads gold, which the file lacks`,
		`dataset.clean.folds=5`:                                                  `5 folds need as many distinct documents, and the 4 rows have 4`,
		`dataset.clean.folds=1`:                                                  `out of range`,
		`dataset.clean.fold_seed=2`:                                              `no effect without the key "folds"`,
		`dataset.posts.dev={path="dev.csv", except="deu"}`:                       `applies only when the dataset has the key "languages"`,
		`system.icl.examples_from=["claen"]`:                                     `key "examples_from": unknown dataset "claen" (did you mean "clean"?)`,
		`system.icl.prompt="none.tmpl"`:                                          `there is no file`,
	} {
		l, server := newCleanLab(t, cleanConfig, cleaner)
		l.write("bare.csv", "post\nthe bridge\n")
		if _, err := l.tryRun(set(assignment)); !fault.IsInput(err) || !strings.Contains(err.Error(), want) || len(server.Requests()) > 0 {
			t.Errorf("%s: after %d requests: %v", assignment, len(server.Requests()), err)
		}
	}
}

func TestPlanListsAbsentFilesAndPlansTheRest(t *testing.T) {
	const known = "ct25-task2-claimnorm/dev/dev-deu.csv"
	l := newLab(t, postsConfig+`
[[dataset]]
name   = "far"
format = "ct25-claimnorm"
train  = "gone.csv"
dev    = "`+known+`"
[[system]]
method = "copy"
`, posts())
	plan := l.fullPlan(set())
	want := []experiments.AbsentFile{{Name: known, Fetch: "claimgrid data fetch ct25-task2-claimnorm --data " + l.dir}, {Name: "gone.csv"}}
	if len(plan.Cells) != 1 || len(plan.Unplanned) != 1 || plan.Unplanned[0].Dataset != "far" || !slices.Equal(plan.Absent, want) {
		t.Errorf("%+v", plan)
	}
	if _, err := l.tryRun(set()); !fault.IsInput(err) || !strings.Contains(err.Error(), want[0].Fetch) {
		t.Errorf("run: %v", err)
	}
}
