package experiments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
)

const publishedConfig = `
task = "normalize"
[[dataset]]
name      = "posts"
format    = "ct25-claimnorm"
languages = ["eng", "deu"]
train     = "train.csv"
dev       = "dev-{language}.csv"
[[system]]
method = "nearest"
grid.retriever = ["bm25", "pl2"]
[[published]]
source = "A paper"
metric = "meteor"
split  = "dev"
scale  = 100
`

func postsInTwoLanguages() map[string]string {
	files := posts()
	files["dev-eng.csv"], files["dev-deu.csv"] = files["dev.csv"], files["dev.csv"]+"die Fähre fährt,Die Fähre fährt\n"
	return files
}

func TestFiguresAreTiedToTheirCells(t *testing.T) {
	l := newLab(t, publishedConfig+`
columns = [{ system = "nearest", retriever = "pl2" }, { outside = "Theirs" }]
rows = [{ language = "deu", values = [21.44, nan] }, { values = [20, 30] }, { language = "eng", split = "test", values = [7, nan] }]
`, postsInTwoLanguages())
	describe := func(options experiments.Options) (lines []string) {
		summary := l.run(options)
		for _, f := range summary.Published {
			lines = append(lines, fmt.Sprintln(f.Dataset, f.Split, f.Label, f.Metric, f.Value, f.Digits, len(f.Cells)))
		}
		if first := summary.Published[0].Cells; len(first) > 0 && !strings.HasPrefix(first[0], "posts-deu-dev-nearest-pl2") {
			t.Errorf("tied to %s", first)
		}
		return lines
	}
	want := `posts/deu dev nearest retriever=pl2 METEOR 0.2144 4 1
posts dev nearest retriever=pl2 METEOR 0.2 4 2
posts dev Theirs METEOR 0.3 4 0
posts/eng test nearest retriever=pl2 METEOR 0.07 4 0
`
	if got := strings.Join(describe(experiments.Options{}), ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := describe(set("system.nearest.retriever=dph"))[0]; got != "posts/deu dev nearest retriever=pl2 METEOR 0.2144 4 0\n" {
		t.Errorf("with the system changed: %s", got)
	}
}

func TestMeanOverSomeLanguagesMeasuresNoFigureForAll(t *testing.T) {
	l := newLab(t, publishedConfig+`rows = [{ retriever = "pl2", values = [20] }]`, postsInTwoLanguages())
	if f := l.run(experiments.Options{Only: []string{"language=deu"}}).Published[0]; len(f.Cells) > 0 {
		t.Errorf("%+v", f)
	}
}

func TestBadFiguresAreRefused(t *testing.T) {
	for row, want := range map[string]string{
		`system = "nearest", values = [1]`:                  `published 1: row 1, column 1: the figure fits both "nearest retriever=bm25" and`,
		`system = "neerest", values = [1]`:                  `did you mean "nearest"`,
		`retriever = "pl2", values = [101]`:                 "101 is not between 0 and 100",
		`retriever = "pl2", values = [1, 2]`:                "2 numbers for 1 columns",
		`retriever = "pl2", values = ["1"]`:                 `"1" is not a number`,
		`retriever = "pl2", dataset = "post", values = [1]`: `did you mean "posts"`,
		`retriever = "pl2", language = "due", values = [1]`: `unknown language "due"`,
		`retriever = "pl2", metric = "METOR", values = [1]`: "METEOR",
		`retriever = "pl2", outside = "X", values = [1]`:    "not both",
	} {
		if _, err := newLab(t, publishedConfig+"rows = [{"+row+"}]", postsInTwoLanguages()).load(experiments.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", row, err, want)
		}
	}
}
