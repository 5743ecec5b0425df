package reports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/internal/invented"
	"github.com/claimgrid/claimgrid/results"
)

// winning stores a cell that scores 0.5 on 40 items, but for the first few, where it has a gain.
func winning(t *testing.T, dir string, cell results.Cell, few int, gain float64) results.Cell {
	t.Helper()
	cell.ID, cell.Split, cell.N, cell.Items = cell.Language+cell.System+cell.Output, "dev", 40, 40
	items := make([]results.Item, cell.N)
	for i := range items {
		items[i] = results.Item{ID: fmt.Sprint(i), Status: "ok", Scores: map[string]float64{"MAP": 0.5}}
		if i < few {
			items[i].Scores["MAP"] += gain
		}
	}
	invented.StoreItems(t, dir, cell.ID, items)
	cell.Metrics = map[string]metrics.Estimate{"MAP": invented.Estimate(0.5+gain*float64(few)/40, 40)}
	return cell
}

// With w wins and no losses the exact p is 2^(1-w): 0.031 for six.
func TestMarksAreCorrectedAndExplained(t *testing.T) {
	dir, summary := t.TempDir(), &results.Summary{Metrics: []string{"MAP"}, Report: map[string]any{"intervals": false, "digits": 2}}
	add := func(system string, few int, gain float64) {
		summary.Cells = append(summary.Cells, winning(t, dir, results.Cell{Dataset: "d", System: system}, few, gain))
	}
	check := func(choices map[string]any, want ...string) {
		t.Helper()
		draw(t, dir, summary, choices)
		checkLines(t, readFile(t, dir, "tables", "scores.md"), want...)
	}
	add("first", 0, 0)
	add("six", 6, 0.4)
	check(nil, "| first | 0.50 |", "| six | **0.56**↑ |", "below that of first at p ≤ 0.05")
	add("one", 1, 0.4)
	check(nil, "| six | **0.56** |", "No score differs significantly from that of first")
	add("worse", 20, -0.4)
	add("cut", 30, -0.4)
	summary.Cells[4].Incomplete = "stopped"
	check(nil, "| worse | 0.30↓ |", "| cut (incomplete) | 0.20 |")
	checkLines(t, readFile(t, dir, "tables", "scores.tex"), `0.30\textsuperscript{$\downarrow$}`)
	check(map[string]any{"against": "worse"}, "| first | 0.50↑ |", "| worse | 0.30 |", "that of worse")
	check(map[string]any{"against": "none"}, "| worse | 0.30 |")

	invented.StoreItems(t, dir, "worse", nil)
	if printed, warnings := draw(t, dir, summary, nil); len(warnings) != 1 || !strings.Contains(printed, "cannot be paired: 1 of 3 cells") {
		t.Errorf("warnings %q after:\n%s", warnings, printed)
	}
}

func TestAMeanIsTestedAndEachSystemAgainstItsOwnFirstStep(t *testing.T) {
	dir, summary := t.TempDir(), &results.Summary{Metrics: []string{"MAP"}}
	for _, language := range []string{"deu", "fra"} {
		for i, name := range []string{"a ini", "a ref", "b ini", "b ref"} {
			cell := results.Cell{Dataset: "d/" + language, Family: "d", Language: language}
			cell.System, cell.Output, _ = strings.Cut(name, " ")
			summary.Cells = append(summary.Cells, winning(t, dir, cell, []int{0, 5, 30, 30}[i], 0.4))
		}
	}
	draw(t, dir, summary, map[string]any{"against": "output=ini", "digits": 2, "intervals": false})
	checkLines(t, readFile(t, dir, "tables", "scores.md"),
		"| fra | 0.50 | 0.55 | **0.80** | **0.80** |\n| Mean | 0.50 | 0.55↑ | **0.80** | **0.80** |", "the most similar system with output=ini")
}
