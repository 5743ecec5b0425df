package cli_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

const promptAxis = `grid.prompt = ["built-in", "new/terse.tmpl", "old/terse.tmpl", "new/who.tmpl"]`

// newPromptsProject has a model that is right only when it is told who spoke.
func newPromptsProject(t *testing.T, keys string) *project {
	config := `task = "classify"` + spokenDataset + "test = 'test.jsonl'\n" + scriptedModel +
		"[[system]]\nname = 'ask'\nmethod = 'zero-shot'\nmodel = 'm'\n" + keys + "\n"
	p := newBareProject(t, config, func(request scripted.Request) scripted.Reply {
		if strings.HasPrefix(request.Last(), "Ann") {
			return scripted.Reply{Text: `{"label": "yes"}`}
		}
		return scripted.Reply{Text: `{"label": "no"}`}
	})
	for _, folder := range []string{"new", "old"} {
		if err := os.Mkdir(p.path(folder), 0o777); err != nil {
			t.Fatal(err)
		}
		p.write(folder+"/terse.tmpl", folder+" {{.Text}}")
	}
	p.write("new/who.tmpl", "{{.Fields.who}}: {{.Text}}")
	p.write("dev.jsonl", spokenDev)
	p.write("train.jsonl", spokenTrain)
	p.write("test.jsonl", "id,text,who,tags\nk,tolls rose,Ann,\nl,good night,Lou,\n")
	return p
}

func (p *project) wantCells(want []string, flags ...string) {
	p.Helper()
	if err := os.RemoveAll(p.path("out")); err != nil {
		p.Fatal(err)
	}
	cells, _ := p.cellsByLabel(flags...)
	if got := slices.Sorted(maps.Keys(cells)); !slices.Equal(got, want) {
		p.Errorf("%v: the cells are %q, want %q", flags, got, want)
	}
}

func TestPromptsAreLabelledAndChosenByTheirStems(t *testing.T) {
	p := newPromptsProject(t, promptAxis)
	p.wantCells([]string{"ask prompt=old/terse", "ask prompt=who"}, "--only", "prompt=who,old/terse.tmpl")
	p.wantCells([]string{"ask prompt=built-in"}, "--only", "prompt=built-in")
	p.wantCells([]string{"ask prompt=built-in", "ask prompt=new/terse", "ask prompt=old/terse", "ask prompt=who"})
	contains(t, p.read("out/tables/scores.md"), "prompt=old/terse")
	for _, term := range []string{"prompt=who", "prompt=new/who.tmpl"} {
		stdout, _ := p.claimgrid(0, "compare", p.path("out"), "--against", term)
		contains(t, stdout, "against ask prompt=who")
		if rows := p.exported(p.path("out"), "--only", term); len(rows) != 2 || rows[0]["grid.prompt"] != "who" {
			t.Errorf("%s exports %v", term, rows)
		}
	}
}

func TestBuiltInIsTheCellWithoutAPrompt(t *testing.T) {
	p := newPromptsProject(t, "")
	plain, _ := p.cellsByLabel()
	p.write("grid.toml", p.read("grid.toml")+promptAxis+"\npattern = '\"label\": \"(\\w+)\"'")
	named, _ := p.cellsByLabel()
	if a, b := plain["ask"], named["ask prompt=built-in"]; a.ID != b.ID || a.Inputs != b.Inputs || p.chats() != 8 {
		t.Errorf("the cells are %s and %s, after %d calls", a.ID, b.ID, p.chats())
	}
	for i, request := range p.server.Requests() {
		if hasSchema := request.Body["response_format"] != nil; hasSchema != (i < 2) {
			t.Errorf("only the built-in prompt is sent with its schema, but request %d is %s", i, request.Raw)
		}
	}
}

func TestPromptsWithTheSameText(t *testing.T) {
	p := newPromptsProject(t, `grid.prompt = ["new/terse.tmpl", "old/terse.tmpl"]`)
	p.write("old/terse.tmpl", p.read("new/terse.tmpl"))
	p.wantCells([]string{"ask prompt=new/terse"})

	p.claimgrid(0, "init", p.path("demo"))
	_, stderr := p.claimgrid(2, p.runArgs("out", "--set", `system.ask.grid.prompt=["built-in", "demo/prompts/classify.tmpl"]`)...)
	contains(t, stderr, "have the same text")
}

func TestTheBestPromptIsSubmittedAndReplayed(t *testing.T) {
	p := newPromptsProject(t, promptAxis)
	p.claimgrid(0, p.runArgs("out")...)
	for _, folder := range []string{"new", "old"} { // the results folder has its own copies
		if err := os.RemoveAll(p.path(folder)); err != nil {
			t.Fatal(err)
		}
	}
	p.claimgrid(0, "select", p.path("out"))
	for use, want := range map[string]string{"": "k,yes", "prompt=old/terse": "k,no", "prompt=new/who.tmpl": "k,yes", "prompt=built-in": "k,no"} {
		args := []string{"submit", p.path("out"), "--data", p.dir, "--cache", p.path("cache")}
		if use != "" {
			args = append(args, "--use", use)
		}
		p.claimgrid(0, args...)
		contains(t, p.read("out-test/submission/d.csv"), want, "l,no")
	}
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("out.zip"), "--cache", p.path("cache"))
	p.claimgrid(0, "replay", p.path("out.zip"), "--data", p.dir, "--out", p.path("replayed"))
	p.sameResults("out", "replayed")
}

func TestARankersPromptIsAnAxis(t *testing.T) {
	p := newBareProject(t, `task = "retrieve"
baselines = false
dataset = [{ name = "d", format = "table", dev = "dev.csv", dev_qrels = "qrels", corpus = "docs.csv" }]
retrievers.judge = { method = "llm-pointwise", model = "m" }
system = [{ method = "rerank", first = "bm25", second = "judge", grid."retrievers.judge.prompt" = ["built-in", "terse.tmpl"] }]
`+scriptedModel, scripted.Always(scripted.Reply{Text: "1"}))
	p.write("dev.csv", "id,text\nq,dam broke\n")
	p.write("qrels", "q 0 d1 1\n")
	p.write("docs.csv", "id,text\nd1,The dam fell.\nd2,Cats sleep.\n")
	p.write("terse.tmpl", "{{.Query}} {{.Passage}}")
	p.wantCells([]string{"rerank retrievers.judge.prompt=built-in", "rerank retrievers.judge.prompt=terse"})
}
