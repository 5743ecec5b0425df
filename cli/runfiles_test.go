package cli_test

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

// newRunFileProject has posts in two languages, whose splits all number their rows from 0.
// Each run file sends row 0 to another training row, whose claim names the file.
func newRunFileProject(t *testing.T, systems string) *project {
	p := newBareProject(t, `task = "normalize"
baselines = false
system = [`+systems+`]
[[dataset]]
name      = "posts"
format    = "ct25-claimnorm"
languages = ["eng", "deu"]
train     = "train.csv"
dev       = "dev-{language}.csv"
test      = "test-{language}.csv"
`, nil)
	train := "post,normalized claim\n"
	for i, name := range []string{"dev-eng", "dev-deu", "test-eng", "test-deu"} {
		train += "old post,claim for " + name + "\n"
		p.write(name+".csv", "post,normalized claim\nsome "+name+" post,a claim\n")
		p.write(name+".trec", "0 Q0 "+string(rune('0'+i))+" 1 1 x\n")
	}
	p.write("train.csv", train)
	return p
}

func nearestFrom(retriever string) string {
	return `{ name = "s", method = "nearest", retriever = ` + retriever + ` }`
}

func TestARunFilesPathIsFilledInForEachSplit(t *testing.T) {
	const file = `{ method = "run-file", path = "{split}-{language}.trec" }`
	for _, retriever := range []string{
		file, `{ method = "rerank", first = ` + file + `, second = "random" }`, `{ method = "fuse", of = [` + file + `, ` + file + `] }`,
	} {
		p := newRunFileProject(t, nearestFrom(retriever))
		p.claimgrid(0, p.runArgs("out", "--split", "dev,test")...)
		for _, cell := range p.summary().Cells {
			contains(t, p.read("out/cells/"+cell.ID+"/items.jsonl"), `"prediction":{"text":"claim for `+cell.Split+"-"+cell.Language)
		}
	}
}

func TestARunFileIsNotCarriedToAnotherSplitOrDataset(t *testing.T) {
	p := newRunFileProject(t, nearestFrom(`{ method = "run-file", path = "dev-eng.trec" }`)+
		`, { method = "copy" }, { method = "vote", of = ["s", "copy"] }`)
	refused := func(out, cure string, flags ...string) {
		t.Helper()
		_, stderr := p.claimgrid(2, p.runArgs(out, flags...)...)
		contains(t, stderr, "the run file dev-eng.trec can't serve both", cure)
	}
	const english = "--only=language=eng"
	refused("out", "{language}")
	refused("out", "{language}", "--only=vote")
	refused("out", "{split}", english, "--split=dev,test")
	refused("out", "{split}", english, "--split=test")
	p.claimgrid(0, p.runArgs("out", english)...)
	refused("out", "The stored run read it for posts/eng dev", english, `--set=splits=["test"]`)
	refused("out", "The stored run read it for posts/eng dev", "--only=language=deu")

	p.claimgrid(0, p.runArgs("other", english, "--split=test", "--set=system.s.retriever.path=test-eng.trec")...)
	p.claimgrid(0, p.runArgs("third", "--only=copy", "--split=dev,test")...)
}

func TestVariantsOfTheSameItemsShareARunFile(t *testing.T) {
	p := newRunFileProject(t, nearestFrom(`{ method = "run-file", path = "dev-{language}.trec" }`))
	p.write("grid.toml", p.read("grid.toml")+"[[dataset]]\nname = \"tidied\"\nfrom = \"posts\"\nprepare = [{ method = \"tidy\" }]\n")
	p.claimgrid(0, p.runArgs("out")...)
	if cells := p.summary().Cells; len(cells) != 4 {
		t.Errorf("%d cells", len(cells))
	}
}

func TestSubmitReadsTheTestSplitsOwnRunFile(t *testing.T) {
	submit := func(p *project, status int, flags ...string) string {
		t.Helper()
		p.claimgrid(0, p.runArgs("out")...)
		args := []string{"submit", p.path("out"), "--use", "s", "--cache", p.path("cache"), "--out", p.path("final")}
		_, stderr := p.claimgrid(status, append(args, flags...)...)
		return stderr
	}
	p := newRunFileProject(t, nearestFrom(`{ method = "run-file", path = "dev-{language}.trec" }`))
	contains(t, submit(p, 2), "the run file dev-eng.trec can't serve both posts/eng dev and posts/eng test")
	submit(p, 0, "--set", "system.s.retriever.path={split}-{language}.trec")

	p = newRunFileProject(t, nearestFrom(`{ method = "run-file", path = "{split}-{language}.trec" }`))
	submit(p, 0)
	for _, language := range []string{"eng", "deu"} {
		archive, err := zip.OpenReader(p.path("final/submission/task2_" + language + ".zip"))
		if err != nil {
			t.Fatal(err)
		}
		submitted, err := fs.ReadFile(archive, "task2_"+language+".csv")
		if err := errors.Join(err, archive.Close()); err != nil {
			t.Fatal(err)
		}
		contains(t, string(submitted), "claim for test-"+language)
	}
}

func TestSubmitSeeksARunFileWhereTheStoredRunFoundItsOwn(t *testing.T) {
	p := newRunFileProject(t, nearestFrom(`{ method = "run-file", path = "{split}-{language}.trec" }`))
	data := t.TempDir()
	t.Setenv("CLAIMGRID_DATA", data)
	for _, name := range []string{"train.csv", "dev-eng.csv", "dev-deu.csv", "test-eng.csv", "test-deu.csv"} {
		if err := os.Rename(p.path(name), filepath.Join(data, name)); err != nil {
			t.Fatal(err)
		}
	}
	p.claimgrid(0, "run", p.path("grid.toml"), "--cache", p.path("cache"), "--out", p.path("out"))
	p.claimgrid(0, "submit", p.path("out"), "--use", "s", "--cache", p.path("cache"), "--out", p.path("final"))
}

func TestATrainingRowNeverGetsTheRankingOfAnEvaluatedRow(t *testing.T) {
	p := newBareProject(t, `task = "verify"
baselines = false
[[dataset]]
name     = "d"
format   = "ct25-numerical"
language = "eng"
train    = "train.json"
dev      = "dev.json"
corpus   = "corpus.json"
[models.m]
provider = "openai"
base_url = %[1]q
model    = "m"
[[system]]
name     = "s"
method   = "fixed-icl"
model    = "m"
evidence = { method = "run-file", path = "dev.trec" }
`, scripted.Always(scripted.Reply{Text: `{"label": "True"}`}))
	p.write("train.json", `[{"claim": "The old dam is dry", "label": "True"}]`)
	p.write("dev.json", `[{"claim": "The dam toll rose", "label": "True"}, {"claim": "The dam toll fell", "label": "False"}]`)
	p.write("corpus.json", `{"a": "Passage for dev.", "b": "Passage for train."}`)
	p.write("dev.trec", "0 Q0 a 1 1 x\n1 Q0 a 1 1 x\n")
	p.write("train.trec", "0 Q0 b 1 1 x\n")

	_, stderr := p.claimgrid(2, p.runArgs("out")...)
	contains(t, stderr, `training row "0" needs a search`, "train_path")
	if p.chats() != 0 {
		t.Errorf("%d calls were made", p.chats())
	}
	p.claimgrid(0, p.runArgs("out", "--set", "system.s.evidence.train_path={split}.trec")...)
	prompt := p.server.Requests()[0].Raw
	if strings.Count(prompt, "Passage for train.") != 1 || strings.Count(prompt, "Passage for dev.") != 1 {
		t.Errorf("the example and the claim must each have their own evidence: %s", prompt)
	}

	// Under cross-validation the training rows are those of the evaluated file.
	p.claimgrid(0, p.runArgs("folded", "--set", `dataset.d.dev={ path = "dev.json", folds = 2 }`)...)
}
