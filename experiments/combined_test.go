package experiments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/scripted"
)

func TestEachOutputOfReflectionHasItsOwnCallsReplyAndCost(t *testing.T) {
	server := scripted.New(t, editor(map[string]string{"draft 10": "b"}, `{"best": 2}`))
	l := newLab(t, reflectConfig, onePost())
	var got []string
	tokens := 0
	for _, cell := range l.run(set("models.m.base_url="+server.URL, "models.m.seed=10")).Cells {
		item := l.items(cell)[0]
		got = append(got, fmt.Sprint(len(item.Steps), " ", item.Reply))
		if cell.Usage.InputTokens <= tokens {
			t.Errorf("%s took %d tokens, and the output before it %d", cell.Output, cell.Usage.InputTokens, tokens)
		}
		tokens = cell.Usage.InputTokens
	}
	if want := `1 {"normalized_claim": "draft 10"}|3 {"normalized_claim": "b"}|8 {"best": 2}`; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestRepliesToUnpreparedRowsDoNotLowerThePlansBound(t *testing.T) {
	server := scripted.New(t, editor(nil, ""))
	l, url := newLab(t, reflectConfig+"select = false\nprompting = 'fixed-icl'\n", onePost()), "models.m.base_url="+server.URL
	l.run(set(url)) // stable after one revision, with examples that the clean-up may drop
	calls := l.cells(set(url, `dataset.posts.prepare=[{method="flag", model="m", splits=["train"]}]`))[0].Calls
	if calls.ToMake != 11 || !calls.AtMost {
		t.Errorf("planned %+v, want at most a draft and 10 revisions", calls)
	}
}

func TestEmptyTextIsNotFaithful(t *testing.T) {
	server := scripted.New(t, func(scripted.Request) scripted.Reply { return scripted.Reply{Text: `{"supported": true}`} })
	l := newLab(t, strings.Replace(checkedConfig, "\"zero-shot\"\nmodel  = \"m\"", `"nearest"`, 1), posts())
	cell := l.run(set("baselines=false", "models.m.base_url="+server.URL)).Cells[0]
	if got := cell.Metrics["faithfulness"]; got.Value != 2.0/3 || got.N != 3 || len(server.Requests()) != 2 {
		t.Errorf("%+v after %d calls, want 2 of 3: the post zzz has no neighbour", got, len(server.Requests()))
	}
}

func TestPreparedRowIsNotItsOwnExample(t *testing.T) {
	server := scripted.New(t, editor(nil, ""))
	files := posts()
	files["train.csv"] += "the mayor has resigned None,The mayor resigned\n"
	config := postsConfig + "evaluate = false\n[[dataset]]\nname = 'tidy'\nfrom = 'posts'\nprepare = ['tidy']\n" + chatModel +
		"[[system]]\nmethod = 'fixed-icl'\nmodel = 'm'\nexamples_from = ['posts']\n"
	l, options := newLab(t, config, files), set("models.m.base_url="+server.URL)
	options.Splits = []string{"train"}
	if _, err := l.tryRun(options); err == nil || !strings.Contains(err.Error(), "row 4 is scored") || len(server.Requests()) > 0 {
		t.Errorf("%v, after %d calls", err, len(server.Requests()))
	}
	options.Set = append(options.Set, "system.fixed-icl.examples_from=['tidy']")
	if cell := l.run(options).Cells[0]; cell.Failed > 0 || strings.Contains(fmt.Sprint(cell.Warnings), "the item's gold") {
		t.Errorf("with the same steps: %+v", cell)
	}
}

func TestOnlyTakesTheTermsOfReports(t *testing.T) {
	l := newLab(t, reflectConfig+"[[system]]\nname = 'Z'\nmethod = 'zero-shot'\nmodel = 'm'\n", posts())
	for term, want := range map[string]int{"system!=Z": 3, "output=ref": 3, "method=zero-shot": 1, "method=direct": 1} {
		if got := len(l.cells(experiments.Options{Only: []string{term}})); got != want {
			t.Errorf("--only %s has %d cells, want %d", term, got, want)
		}
	}
}

func TestFigureOfAMisspeltSplitIsRefused(t *testing.T) {
	l := newLab(t, postsConfig+"[[system]]\nmethod = 'copy'\n[[published]]\nsource = 's'\nmetric = 'METEOR'\nsplit = 'tset'\nrows = [{ system = 'copy', values = [0.1] }]\n", posts())
	if _, err := l.load(experiments.Options{}); err == nil || !strings.Contains(err.Error(), `"tset"`) {
		t.Errorf("got %v", err)
	}
}

func TestFoldsOfASplitWithoutGoldNameTheCure(t *testing.T) {
	files := posts()
	files["test.csv"] = "post\nthe bridge\nthe ferry\n"
	l := newLab(t, postsConfig+"test = 'test.csv'\n[[system]]\nmethod = 'nearest'\n", files)
	options := set("dataset.posts.folds=2")
	options.Splits = []string{"dev", "test"}
	if _, err := l.tryRun(options); err == nil || !strings.Contains(err.Error(), "folds = 10 }") {
		t.Errorf("got %v", err)
	}
	options.Set = []string{`dataset.posts.dev={path="dev.csv", folds=2}`}
	if cells := l.run(options).Cells; len(cells[0].Metrics["METEOR"].Folds) != 2 || cells[2].Split != "test" || cells[2].Failed > 0 {
		t.Errorf("%+v", cells)
	}
}
