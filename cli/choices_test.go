package cli_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

// submitFrom submits from a folder of the project, and returns the standard error.
func (p *project) submitFrom(folder string, status int, flags ...string) string {
	p.Helper()
	_, stderr := p.claimgrid(status, append([]string{"submit", p.path(folder), "--cache", p.path("cache")}, flags...)...)
	return stderr
}

const germanClaims = `task = "normalize"
baselines = false
system = [{ method = "nearest", retriever = "words" }]
retrievers.words = { method = "bm25" }
[[dataset]]
name     = "de"
format   = "ct25-claimnorm"
language = "deu"
train    = "train.csv"
dev      = "dev.csv"
test     = "test.csv"
`

// newGermanClaims has a dev split whose rows help with each other, and a train split that is of no help.
func newGermanClaims(t *testing.T, more string) *project {
	p := newBareProject(t, germanClaims+more, nil)
	dev := "post,normalized claim\n"
	for i := range 8 {
		dev += fmt.Sprintf("bridge %d None,the bridge is shut\n", i)
	}
	p.write("dev.csv", dev)
	p.write("train.csv", "post,normalized claim\nbridge,cats like milk\n")
	p.write("test.csv", "post\nold bridge\n")
	p.claimgrid(0, p.runArgs("out")...)
	return p
}

func TestCrossValidatedScoresAreKeptApartFromPlainOnes(t *testing.T) {
	p := newGermanClaims(t, "[[dataset]]\nname = 'cv'\nfrom = 'de'\ndev = { path = 'dev.csv', folds = 2 }\n")
	_, stderr := p.claimgrid(2, "select", p.path("out"))
	contains(t, stderr, "the scores on cv are cross-validated", "--only dataset=de, or --only dataset=cv")

	p.selection(p.path("out"), "--only", "dataset=cv")
	contains(t, p.submitFrom("out", 2), "was chosen by learning from the folds of dev", "--set dataset.cv.train=FILE")
	p.submitFrom("out", 0, "--set", "dataset.cv.train=dev.csv")
	if got := p.submitted("out-test", "deu"); got != "the bridge is shut" {
		t.Errorf("submitted %q", got)
	}
	contains(t, p.submitFrom("out", 2, "--set", "dataset.cv.test={path='test.csv',folds=2}"), "would learn from the test items")

	p.claimgrid(0, p.runArgs("folded", "--only", "dataset=de", "--set", "dataset.de.folds=2")...)
	_, stderr = p.claimgrid(2, "select", p.path("out"), p.path("folded"), "--only", "dataset=de")
	contains(t, stderr, "select in each folder apart")
}

func TestALosingVariantIsNotSubmittedAsTheChoice(t *testing.T) {
	p := newVariants(t, variants)
	p.selection(p.path("out"))
	contains(t, p.submitFrom("out", 2, "--only", "dataset=claims"), "select chose the variant clean/deu in place of claims/deu")
	contains(t, p.submitFrom("out", 2, "--only", "dataset=claims/nld"), "clean/nld in place of claims/nld")
	p.submitFrom("out", 0, "--only", "dataset=claims", "--use", "echo")
	if got := p.submitted("out-test", "deu"); got != "the ferry is free None" {
		t.Errorf("submitted %q", got)
	}

	p = newVariants(t, strings.Replace(variants, `prepare = ["tidy"]`, "prepare = ['tidy']\nsplits = ['dev']", 1))
	p.selection(p.path("out"))
	contains(t, p.submitFrom("out", 2), "give it a split test if it has none")
}

func TestSetMayNotChangeTheChosenSystem(t *testing.T) {
	p := newGermanClaims(t, "")
	p.selection(p.path("out"))
	for assignment, setting := range map[string]string{
		"retrievers.words.method=random": "(retriever)", "retrievers.words.b=0.1": "(retriever.b)",
		"dataset.de.train=dev.csv": "(dataset.de.train)", `dataset.de.prepare=["tidy"]`: "(dataset.de.prepare.1)",
	} {
		contains(t, p.submitFrom("out", 2, "--set", assignment), "--set changes nearest "+setting, "--use nearest")
		contains(t, p.submitFrom("out", 0, "--set", assignment, "--use", "nearest"), "is not the system that was scored")
	}
	p.write("later.csv", "post\nthe bridge\n")
	if stderr := p.submitFrom("out", 0, "--set", "dataset.de.test=later.csv"); strings.Contains(stderr, "--set") {
		t.Error(stderr)
	}
}

func TestTwoCodesOfOneLanguageAreVariants(t *testing.T) {
	p := newGermanClaims(t, "[[dataset]]\nname = 'clean'\nformat = 'ct25-claimnorm'\nlanguage = 'de'\n"+
		"train = 'train.csv'\ndev = 'dev.csv'\nprepare = ['tidy']\n")
	if choice := p.selection(p.path("out")); choice.N != 8 || len(choice.Variants) != 1 {
		t.Errorf("got %+v", choice)
	}
}

// newSpanishClaims has a model that translates anything as "The rate rose.", and calls only that true.
func newSpanishClaims(t *testing.T, copies string) *project {
	p := newBareProject(t, `task = "classify"
baselines = false
system = [{ method = "direct", model = "judge" }]
models.judge = { provider = "openai", base_url = %[1]q, model = "judge" }
models.t = { provider = "openai", base_url = %[1]q, model = "translator" }
[[dataset]]
name     = "es"
format   = "ct25-numerical"
language = "spa"
dev      = "dev.json"
test     = "test.json"
[[dataset]]
name = "copy"
from = "es"
`+copies, func(r scripted.Request) scripted.Reply {
		switch {
		case strings.Contains(r.Raw, `"translator"`):
			return scripted.Reply{Text: "The rate rose."}
		case strings.Contains(r.Raw, "The rate rose."):
			return scripted.Reply{Text: `{"label": "True"}`}
		}
		return scripted.Reply{Text: `{"label": "False"}`}
	})
	p.write("dev.json", `[{"claim": "La tasa sube", "label": "True"}, {"claim": "La tasa crece", "label": "True"}]`)
	p.write("test.json", `[{"claim": "El paro baja"}]`)
	p.claimgrid(0, p.runArgs("out")...)
	return p
}

func TestATranslatedCopyIsAVariant(t *testing.T) {
	const translate = "prepare = [{ method = 'translate', model = 't' }]\n"
	p := newSpanishClaims(t, translate+"language = 'eng'\n")
	if choice := p.selection(p.path("out")); choice.N != 2 || !maps.Equal(choice.Variants, map[string]string{"es": "copy"}) {
		t.Errorf("got %+v", choice)
	}
	stdout, _ := p.claimgrid(0, "compare", p.path("out"), "--format", "csv")
	contains(t, stdout, "direct on copy,direct on es")
	p.submitFrom("out", 0)
	if _, err := os.Stat(p.path("out-test/submission/Task3_Numerical_claims_Spanish.zip")); err != nil {
		t.Errorf("the file is not named for the language of the test set: %v", err)
	}

	p = newSpanishClaims(t, translate+"languages = ['eng', 'deu']\n")
	if choice := p.selection(p.path("out")); !slices.Equal(choice.Datasets, []string{"es", "copy/eng", "copy/deu"}) {
		t.Errorf("the languages of one table are no mean: %+v", choice)
	}
}

func TestAVariantWithOtherLabelsIsLeftOut(t *testing.T) {
	p := newSpanishClaims(t, "labels = ['True', 'False']\n")
	stdout, stderr := p.claimgrid(0, "select", p.path("out"), "--metric", "macro-F1")
	contains(t, stdout+stderr, "copy is left out", "other labels", "--only dataset=copy")
}

func TestChoicesForEachLanguageFromSeveralFolders(t *testing.T) {
	p := newBareProject(t, `task = "normalize"
baselines = false
system = [{ method = "copy" }, { method = "nearest" }]
[[dataset]]
name      = "claims"
format    = "ct25-claimnorm"
languages = ["deu", "fra"]
train     = "train.csv"
dev       = "dev-{language}.csv"
test      = "test.csv"
`, nil)
	p.write("train.csv", "post,normalized claim\nbridge,cats like milk\n")
	p.write("dev-deu.csv", "post,normalized claim\nbridge is shut,bridge is shut\nbridge is open,bridge is open\n")
	p.write("dev-fra.csv", "post,normalized claim\nold bridge,cats like milk\nnew bridge,cats like milk\n")
	p.write("test.csv", "post\nthe last bridge\n")
	p.claimgrid(0, p.runArgs("copied", "--only", "copy")...)
	p.claimgrid(0, p.runArgs("learnt", "--only", "nearest")...)
	copied, learnt := p.path("copied"), p.path("learnt")

	_, stderr := p.claimgrid(0, "select", copied, learnt, "--per-language")
	contains(t, stderr, "submit "+copied+" --only dataset=claims/deu\n", "submit "+learnt+" --only dataset=claims/fra\n")
	contains(t, p.submitFrom("copied", 2), "run `claimgrid submit "+learnt+" --only dataset=claims/fra`")
	p.submitFrom("copied", 0, "--only", "dataset=claims/deu", "--out", p.path("final"))
	p.submitFrom("learnt", 0, "--only", "dataset=claims/fra", "--out", p.path("final"))
	if german, french := p.submitted("final", "deu"), p.submitted("final", "fra"); german != "the last bridge" || french != "cats like milk" {
		t.Errorf("submitted %q and %q", german, french)
	}
}

func TestSubmitFindsASideFileThatDidNotMoveWithTheData(t *testing.T) {
	p := newGermanClaims(t, "")
	p.write("stop.txt", "the\n")
	p.claimgrid(0, p.runArgs("out", "--set", "retrievers.words.stopwords_file=stop.txt")...)
	moved := t.TempDir()
	for _, name := range []string{"train.csv", "dev.csv", "test.csv"} {
		if err := os.Rename(p.path(name), moved+"/"+name); err != nil {
			t.Fatal(err)
		}
	}
	p.submitFrom("out", 0, "--use", "nearest", "--data", moved)
}

func TestARunFileIsKnownByItsChecksum(t *testing.T) {
	p := newRunFileProject(t, nearestFrom(`{ method = "run-file", path = "dev-eng.trec" }`))
	const english = "--only=language=eng"
	p.claimgrid(0, p.runArgs("out", english)...)
	p.write("renamed.trec", p.read("dev-eng.trec"))
	for _, path := range []string{"./dev-eng.trec", "renamed.trec"} {
		stderr := p.submitFrom("out", 2, english, "--use", "s", "--set", "system.s.retriever.path="+path)
		contains(t, stderr, "can't serve both posts/eng dev and posts/eng test")
	}
	for _, other := range []string{"dev-deu.csv", "train.csv"} {
		_, stderr := p.claimgrid(2, p.runArgs("out", english, "--set", "dataset.posts.dev="+other)...)
		contains(t, stderr, "whose data has changed since")
	}
	p.write("moved.csv", p.read("dev-eng.csv"))
	p.claimgrid(0, p.runArgs("out", english, "--set", "dataset.posts.dev=moved.csv")...)

	p.write("dev-deu.trec", p.read("dev-eng.trec"))
	_, stderr := p.claimgrid(2, p.runArgs("both", "--set", "system.s.retriever.path=dev-{language}.trec")...)
	contains(t, stderr, "can't serve both posts/eng dev and posts/deu dev")
}

func TestARunFileWithNoIDOfTheSplitIsRefused(t *testing.T) {
	p := newRunFileProject(t, nearestFrom(`{ method = "fuse", of = ["bm25", { method = "run-file", path = "other.trec" }] }`))
	p.write("other.trec", "q7 Q0 0 1 1 x\n")
	_, stderr := p.claimgrid(2, p.runArgs("out", "--only=language=eng")...)
	contains(t, stderr, `the file other.trec has a row for none of the 1 items, such as item "0"`)

	// The items that --limit leaves out count too.
	p.write("dev-eng.csv", "post,normalized claim\nold post,a claim\nold news,a claim\n")
	p.write("other.trec", "1 Q0 0 1 1 x\n")
	p.claimgrid(0, p.runArgs("out", "--only=language=eng", "--limit=1")...)
}

func TestATopKFileIsMatchedByItsClaims(t *testing.T) {
	p := newBareProject(t, `task = "verify"
baselines = false
dataset = [{ name = "d", format = "ct25-numerical", language = "spa", dev = "dev.json" }]
models.m = { provider = "openai", base_url = %[1]q, model = "m" }
system = [{ method = "direct", model = "m", evidence = { method = "run-file", format = "top-k", path = "top.json" } }]
`, scripted.Always(scripted.Reply{Text: `{"label": "True"}`}))
	const record = `[{"query_id": 0, "claim": "%s", "doc_id": ["a"], "docs": ["Precios altos."], "scores": [1]}]`
	p.write("dev.json", `[{"claim": "La inflaci\u00f3n sube", "label": "True"}]`)
	p.write("top.json", fmt.Sprintf(record, "El paro baja"))
	_, stderr := p.claimgrid(2, p.runArgs("out")...)
	contains(t, stderr, "has a row for none of the 1 items")

	p.write("top.json", fmt.Sprintf(record, `La inflacio\u0301n sube`))
	p.claimgrid(0, p.runArgs("out")...)
	contains(t, p.server.Requests()[0].Raw, "Precios altos.")
}
