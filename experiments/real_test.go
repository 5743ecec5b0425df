package experiments_test

import (
	"math"
	"os"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/results"
)

type figures = map[string]float64

func checkFigures(t *testing.T, cell results.Cell, want figures) {
	t.Helper()
	if len(want) < 2 || float64(cell.N) != want["n"] {
		t.Errorf("%s: n = %d; the reference has %v", cell.Name(), cell.N, want)
	}
	for name, value := range want {
		if got := cell.Metrics[name].Value; name != "n" && math.Abs(got-value) > 1e-6 {
			t.Errorf("%s: %s = %v, want %v", cell.Name(), name, got, value)
		}
	}
}

func TestLexicalMethodsGiveTheReferenceFigures(t *testing.T) {
	config, err := os.ReadFile("../configs/lexical-methods.toml")
	if err != nil {
		t.Fatal(err)
	}
	cells := newLab(t, string(config), nil).run(experiments.Options{Data: realdata.Path(t, ""), Set: []string{"baselines=false"}}).Cells
	if len(cells) != 2*len(realdata.LexicalFigures) {
		t.Fatalf("%d cells", len(cells))
	}
	for _, cell := range cells {
		both := realdata.LexicalFigures[cell.Params["method"].(string)]
		n, want := realdata.JudgedRumors, both.Rumors
		if cell.Dataset == "claims" {
			n, want = realdata.JudgedClaims, both.Claims
		}
		checkFigures(t, cell, figures{"n": float64(n), "R@5": want.RecallAt5, "MAP": want.MAP})
	}
}

func TestCopyGivesTheReferenceMETEOR(t *testing.T) {
	cells := newLab(t, `
task = "normalize"
[[dataset]]
name      = "posts"
format    = "ct25-claimnorm"
languages = ["eng", "deu", "hi", "tha"]
dev       = "ct25-task2-claimnorm/dev/dev-{language}.csv"
[[system]]
method = "copy"
`, nil).run(experiments.Options{Data: realdata.Path(t, "")}).Cells
	if len(cells) != 4 {
		t.Fatalf("%d cells", len(cells))
	}
	for _, cell := range cells {
		want := realdata.CopyFigures[cell.Language]
		checkFigures(t, cell, figures{"n": float64(want.N), "METEOR": want.METEOR})
	}
}
