package experiments_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/realdata"
	"github.com/claimgrid/claimgrid/results"
)

type figures = map[string]float64

func expected(t *testing.T) (retrieval map[string]map[string]figures, text map[string]figures) {
	t.Helper()
	var all struct {
		Retrieval map[string]map[string]figures
		Text      map[string]figures
	}
	if err := json.Unmarshal(realdata.Reference(t, "expected.json"), &all); err != nil {
		t.Fatal(err)
	}
	return all.Retrieval, all.Text
}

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
	retrieval, _ := expected(t)
	config, err := os.ReadFile("../configs/lexical-methods.toml")
	if err != nil {
		t.Fatal(err)
	}
	cells := newLab(t, string(config), nil).run(experiments.Options{Data: realdata.Path(t, ""), Set: []string{"baselines=false"}}).Cells
	if len(cells) != 2*17 {
		t.Fatalf("%d cells", len(cells))
	}
	files := map[string]string{"rumors": "ct24-task5-rumors/English_dev.jsonl", "claims": "ct20-task2-claim-retrieval/dev"}
	for _, cell := range cells {
		checkFigures(t, cell, retrieval[files[cell.Dataset]][cell.Params["method"].(string)])
	}
}

func TestCopyGivesTheReferenceMETEOR(t *testing.T) {
	_, text := expected(t)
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
		checkFigures(t, cell, text["ct25-task2-claimnorm/dev/dev-"+cell.Language+".csv, the post as the prediction"])
	}
}
