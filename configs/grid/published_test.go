package grid_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
)

const paperConfig = `
task = "normalize"
dataset = [
  { name = "a", format = "ct25-claimnorm", language = "eng", train = "a.csv", dev = "b.csv" },
  { name = "b", format = "ct25-claimnorm", language = "eng", train = "a.csv", dev = "c.csv" },
]
models.chat = { provider = "openai", model = "large" }
retrievers.words = { method = "bm25" }
system = [
  { name = "icl", method = "fixed-icl", model = "chat", retriever = "pl2", grid.k = [1, 3] },
  { name = "near", method = "nearest", retriever = "words" },
  { name = "both", method = "vote", of = ["near", "plain"] },
  { name = "plain", method = "copy" },
]
[[published]]
source  = "A paper 1.0"
split   = "dev"
metric  = "METEOR"
dataset = "a"
`

func loadPaper(t *testing.T, text string, set ...string) (*grid.Grid, error) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"a.csv", "b.csv", "c.csv", "d.csv"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("post,normalized claim\n"+name+",x\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return grid.Load(filepath.Join(dir, "paper.toml"), components.Builtins(), grid.Options{Text: text, Set: set, Data: dir})
}

// describeFigures gives the same for a config and for the one that a run of it stores.
func describeFigures(t *testing.T, text string, set []string, describe func(*grid.Grid) string) string {
	t.Helper()
	g, err := loadPaper(t, text, set...)
	if err != nil {
		t.Fatal(err)
	}
	recipe, _ := g.Recipe(g.Jobs)
	stored, err := loadPaper(t, recipe.Config)
	if err != nil {
		t.Fatal(err)
	}
	if describe(stored) != describe(g) {
		t.Errorf("%s became %s in the stored config", describe(g), describe(stored))
	}
	return describe(g)
}

func TestFiguresKeepTheirDigitsAndTolerances(t *testing.T) {
	for table, want := range map[string]string{
		`rows = [{ values = [0.680] }]`:                                                           "0.68 3 0;",
		"rows = [{ values = [ # 0.1234\n0.92500] }]":                                              "0.925 5 0;",
		`rows = [{ values = [0.676] }, { values = [0.7] }]`:                                       "0.676 3 0;0.7 3 0;",
		"scale = 100\nrows = [{ values = [68.0] }]":                                               "0.68 3 0;",
		"scale = 100\nrows = [{ values = [68] }]":                                                 "0.68 2 0;",
		"digits = 2\nrows = [{ values = [0.680] }, { digits = 1, values = 0.7 }]":                 "0.68 2 0;0.7 1 0;",
		"scale = 100\ntolerance = 0.300\nrows = [{ values = 68 }, { tolerance = 1, values = 7 }]": "0.68 2 0.003;0.07 2 0.01;",
	} {
		got := describeFigures(t, paperConfig+"system = 'near'\n"+table, nil, func(g *grid.Grid) (text string) {
			for _, f := range g.Figures {
				text += fmt.Sprintf("%g %d %g;", f.Value, f.Digits, f.Tolerance)
			}
			return text
		})
		if got != want {
			t.Errorf("%s: got %s, want %s", table, got, want)
		}
	}
}

func TestBadTolerancesAreRefused(t *testing.T) {
	for key, want := range map[string]string{"tolerance = -0.1": "tolerance", "tolerance = 2": "any score", "incomparable = true": "incomparable"} {
		_, err := loadPaper(t, paperConfig+`rows = [{ system = "near", values = [0.5], `+key+" }]")
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "row 1") {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestAnAssignmentMakesOnlyTheFiguresThatRestOnItIncomparable(t *testing.T) {
	config := paperConfig + `rows = [{ system = "icl", k = 3, values = 0.1 }, { system = "near", values = 0.2 }, { system = "both", values = 0.3 }]`
	for assignment, want := range map[string]string{
		"models.chat.model=small":                        "icl k=3;",
		`models.chat={provider="ollama", model="small"}`: "icl k=3;",
		"models.chat.model=large":                        "",
		"models.chat.base_url=http://127.0.0.1:1/v1":     "",
		"models.chat.concurrency=1":                      "",
		"models.chat.input_price=1":                      "",
		"system.icl.grid.k=[3, 5]":                       "",
		"system.icl.retriever=dph":                       "icl k=3;",
		"system.near.retriever=dph":                      "near;both;",
		"retrievers.words.k1=2":                          "near;both;",
		"dataset.a.dev=d.csv":                            "icl k=3;near;both;",
		"dataset.b.dev=d.csv":                            "",
		"resamples=200":                                  "",
	} {
		got := describeFigures(t, config, []string{assignment}, func(g *grid.Grid) (text string) {
			for _, f := range g.Figures {
				if f.Incomparable != "" {
					text += f.Label + ";"
				}
			}
			return text
		})
		if got != want {
			t.Errorf("%s: got %q, want %q", assignment, got, want)
		}
	}
}
