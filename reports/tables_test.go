package reports

import (
	"encoding/csv"
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/internal/invented"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// eventful has a cell for each thing that a table must show.
func eventful() *results.Summary {
	tied, cut, paid := invented.Scored("deu", "tied", 0.5), invented.Scored("deu", "cut", 0.9), invented.Scored("deu", "AICL", 0.5+1e-15)
	wide, narrow := invented.Estimate(0.5, 40), invented.Estimate(0.25, 40)
	wide.Ties, narrow.Ties = &[2]float64{0.45, 0.6}, &[2]float64{0.25, 0.251}
	tied.Metrics = map[string]metrics.Estimate{"MAP": wide, "R@5": invented.Estimate(0.7, 19)}
	cut.Incomplete, cut.Failed, cut.Statuses = "the budget was spent", 3, map[string]int{"unreadable": 1, "skipped": 2}
	paid.Axes, paid.Counts = []results.Axis{{Key: "epsilon", Value: 0.2}}, map[string]int{"examples": 90}
	paid.Usage, paid.Warnings = trace.Usage{InputTokens: 52000, OutputTokens: 900, Cost: 0.0123}, []string{"an example has the item's gold"}
	alone, test := invented.Scored("fra", "alone", 0), results.Cell{ID: "id", Dataset: "fra", Split: "test", System: "alone", Items: 40}
	alone.Metrics["MAP"] = narrow
	return &results.Summary{
		Name: "eventful", Report: map[string]any{"against": "none"}, Metrics: []string{"MAP", "R@5"}, Limit: 40,
		Cells: []results.Cell{invented.Scored("deu", "low", 0.49999), tied, cut, paid, alone, test},
	}
}

// hostile has text that each format would like to take for its own.
func hostile() *results.Summary {
	summary := &results.Summary{Name: "# 100% {a} & $b$", Report: map[string]any{"against": "none"}, Metrics: []string{"MAP"}}
	for i, name := range []string{
		"[1] a|b_c *d* `e`", `*\input{x} ^^5c ~ "q" -- <b>&amp;`, "=1+1", " @SUM(A1);-2+3", "-1", "\x1b[2Jred\u202e\r\nline\xff",
		"![x](y) http://a.example www.a.example", "é ε Ω ą ß हि",
	} {
		summary.Cells = append(summary.Cells, invented.Scored("d_1", name, float64(i)/10))
	}
	return summary
}

func TestGoldenTables(t *testing.T) {
	for name, summary := range map[string]*results.Summary{"eventful": eventful(), "hostile": hostile()} {
		dir := t.TempDir()
		invented.StoreItems(t, dir, "id", nil)
		write(t, dir, summary)
		var printed strings.Builder
		if err := (Options{}).Print(&printed, summary); err != nil {
			t.Fatal(err)
		}
		invented.WriteFile(t, filepath.Join(dir, "tables", "scores.txt"), printed.String())
		for _, ext := range []string{".txt", ".md", ".csv", ".tex"} {
			got, golden := readFile(t, dir, "tables", "scores"+ext), filepath.Join("testdata", name+ext)
			if *update {
				invented.WriteFile(t, golden, got)
			}
			if got != readFile(t, golden) {
				t.Errorf("%s differs; if that is meant, run go test -update. Got:\n%s", golden, got)
			}
		}
	}
}

func TestBestIsSharedByTiesAndNeverIncomplete(t *testing.T) {
	var out strings.Builder
	if err := scoreValues(reportOf(t, eventful(), nil).View).CSV(&out); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var best []string
	for _, record := range records {
		if record[slices.Index(records[0], "MAP_best")] == "true" {
			best = append(best, record[slices.Index(records[0], "system")])
		}
	}
	if !slices.Equal(best, []string{"tied", "AICL"}) {
		t.Errorf("the best are %v", best)
	}
}
