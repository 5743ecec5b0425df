package reports

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/internal/invented"
	"github.com/claimgrid/claimgrid/results"
)

func TestFoldsSlicesCountsAndCautions(t *testing.T) {
	cell, e := invented.Scored("d", "s", 0.5), invented.Estimate(0.5, 40)
	e.Folds, e.SD, e.Caution = []float64{0.25, 0.5, 0.9}, new(0.3279), "there are fewer than 50 items"
	cell.Metrics["MAP"], cell.Counts = e, map[string]int{"rounds": 100, "changed": 10}
	cell.Slices = map[string]map[string]metrics.Estimate{results.GoldSeen: {"MAP": invented.Estimate(0.8, 10)}, results.GoldUnseen: {"MAP": invented.Estimate(0.4, 30)}}
	summary := &results.Summary{Metrics: []string{"MAP"}, Cells: []results.Cell{cell, invented.Scored("d", "plain", 0.1)}}
	tables := markdown(t, summary, nil)
	checkLines(t, tables["scores"], "| s | **0.5000** [0.250, 0.750]? | 0.5500 ± 0.3279 |", "| plain | 0.1000 [0.050, 0.550] | – |")
	checkLines(t, tables["scores.tex"], "likely too narrow: there are fewer than 50 items.")
	checkLines(t, markdown(t, summary, map[string]any{"intervals": false})["scores.tex"], "too narrow: there are fewer than 50 items.")
	checkLines(t, tables["folds"], "| s | 0.5500 ± 0.3279 |")
	checkLines(t, tables["folds.csv"], "d,dev,s,MAP,3,0.9,")
	checkLines(t, tables["seen"], "| System | Gold seen MAP | Gold seen n | Gold unseen MAP | Gold unseen n |", "| s | 0.8000 [0.400, 0.900] | 10 | 0.4000 [0.200, 0.700] | 30 |\n\n")
	checkLines(t, tables["counts"], "| System | Items | changed | rounds |", "| s | 40 | 10 (0.25) | 100 (2.50) |\n\n")
}

func TestTheOutputsOfAPassShareARowOfCounts(t *testing.T) {
	summary := spanning()
	for i, rounds := range []int{80, 80, 0, 40} {
		summary.Cells[i].Counts = map[string]int{"rounds": rounds}
	}
	checkLines(t, markdown(t, summary, nil)["counts"], "| reflect model=a | 40 | 80 (2.00) |\n| claims/deu (cleaned) | dev | reflect model=b ini | 40 | 0 (0.00) |")
}

func TestThePreparedTableAddsUp(t *testing.T) {
	summary := spanning()
	summary.Prepared = []results.PreparedSplit{
		{Dataset: "claims/deu", Language: "deu", Split: "dev", Before: 100, After: 40, Dropped: map[string]int{"language": 10, "mismatch": 50}},
		{Dataset: "claims/deu", Language: "deu", Split: "train"},
		{Dataset: "claims/fra", Language: "fra", Split: "dev", Before: 60, After: 40, Dropped: map[string]int{"refused": 20}},
	}
	checkLines(t, markdown(t, summary, nil)["prepared"], "| Before | Dropped language | Dropped mismatch | Dropped refused | After | Share |",
		"| claims | dev | fra | 60 | 0 | 0 | 20 | 40 | 66.7% |\n| claims | dev | Total | 160 | 10 | 50 | 20 | 80 | 50.0% |\n| claims | train | deu | 0 | 0 | 0 | 0 | 0 | – |")
}

func TestFailuresHaveTheirOwnColumnOfTheConfusionMatrix(t *testing.T) {
	item := func(gold, said, status string) results.Item {
		return results.Item{Gold: answers.Gold{Label: gold}, Prediction: answers.Prediction{Label: said}, Status: status}
	}
	dir, cell, ranker := t.TempDir(), invented.Scored("d", "s", 0.5), invented.Scored("d", "ranker", 0.5)
	cell.Labels, ranker.Labels, ranker.ID = []string{"True", "False", "Conflicting"}, []string{"True", "False"}, "ranker"
	invented.StoreItems(t, dir, "id", []results.Item{
		item("True", "True", "ok"), item("True", "False", "ok"), item("True", "False", "ok"), item("False", "False", "cut-off"),
		item("False", "", "cut-off"), item("True", "", "refused"), item("", "True", "ok"),
	})
	invented.StoreItems(t, dir, "ranker", []results.Item{item("True", "", "ok")})
	summary := &results.Summary{Cells: []results.Cell{cell, ranker}}
	write(t, dir, summary)
	checkLines(t, readFile(t, dir, "tables", "confusion.md"), "| Gold | Predicted True | Predicted False | Predicted Conflicting | Failed | Items |",
		"| s | True | 1 | 2 | 0 | 1 | 4 |\n| s | False | 0 | 1 | 0 | 1 | 2 |\n| s | Conflicting | 0 | 0 | 0 | 0 | 0 |\n\n")
	if tables := readFile(t, dir, "tables", "confusion.md"); strings.Contains(tables, "ranker") {
		t.Errorf("a cell that gives no labels has a matrix:\n%s", tables)
	}
}

// everywhereHostile has markup in each kind of text that a table takes from a run.
func everywhereHostile() *results.Summary {
	const text = "=\\x{$<b>|\x1b"
	summary := withFigures()
	summary.Report = map[string]any{"caption": text}
	for i := range summary.Cells {
		cell := &summary.Cells[i]
		cell.System, cell.Output, cell.Language, cell.Prepared = text+cell.System, text+cell.Output, text+cell.Language, text
		cell.Counts, cell.Params = map[string]int{text: 1}, map[string]any{"models.m.model": text}
	}
	summary.Published[0].Source, summary.Published[3].Label = text, text
	summary.Prepared = []results.PreparedSplit{{Dataset: text, Language: text, Split: text, Dropped: map[string]int{text: 1}, File: text}}
	return summary
}

func TestTextStaysTextInEveryTable(t *testing.T) {
	tables := markdown(t, everywhereHostile(), nil)
	var printed strings.Builder
	if err := (Options{}).Print(&printed, everywhereHostile()); err != nil {
		t.Fatal(err)
	}
	tables["terminal.txt"] = printed.String()
	for name, text := range tables {
		_, ext, _ := strings.Cut(name, ".")
		live := map[string][]string{"": {"<b>", ">|", "{$"}, "tex": {`\x{`, "<b>"}, "csv": {",=", "\n="}}[ext]
		for _, markup := range append(live, "\x1b") {
			if strings.Contains(text, markup) {
				t.Errorf("%s holds %q", name, markup)
			}
		}
	}
}
