package reports

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/reports/internal/invented"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// seeded has a baseline, and two rates of three seeds each, on two splits.
func seeded() *results.Summary {
	summary := &results.Summary{Name: "seeded", Metrics: []string{"MAP"}}
	for i, split := range []string{"dev", "test"} {
		cells := []results.Cell{invented.Scored("talk", "majority", 0.1)}
		for seed := 1; seed <= 3; seed++ {
			for _, rate := range []float64{0.1, 0.2} {
				cell := invented.Scored("talk", "tuned", 0.4+rate*float64(seed)-0.1*float64(i))
				cell.Axes = []results.Axis{{Key: "models.m.train.seed", Value: seed}, {Key: "models.m.train.rate", Value: rate}}
				cells = append(cells, cell)
			}
		}
		for _, cell := range cells {
			cell.Split = split
			summary.Cells = append(summary.Cells, cell)
		}
	}
	return summary
}

func checkLines(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, line := range want {
		if !strings.Contains(text, line) {
			t.Errorf("%q is missing from:\n%s", line, text)
		}
	}
}

func TestSeedsAreSummedUpAndSplitsSetSideBySide(t *testing.T) {
	dir, summary := t.TempDir(), seeded()
	summary.Cells[8].Incomplete, summary.Cells[8].Failed = "stopped", 7
	invented.StoreItems(t, dir, "id", nil)
	write(t, dir, summary)
	checkLines(t, readFile(t, dir, "tables", "scores.md"),
		"| dev | tuned seed=3 rate=0.1 | 0.7000 [0.350, 0.850] | 40 | 0 |\n| dev | tuned rate=0.1, mean of 3 seeds | 0.6000 ± 0.1000 |  |  |\n",
		"| dev | tuned rate=0.2, mean of 3 seeds | 0.8000 ± 0.2000 |",
		"| test | tuned rate=0.1, mean of 3 seeds (incomplete) | 0.5000 ± 0.1000 |", seedsNote)
	checkLines(t, readFile(t, dir, "tables", "splits.md"),
		"| System | dev | test |",
		"| tuned seed=1 rate=0.1 | 0.5000 [0.250, 0.750] | 0.4000† [0.200, 0.700] |",
		"| tuned seed=3 rate=0.2 | **1.0000** [0.500, 1.000] | **0.9000** [0.450, 0.950] |",
		"| tuned rate=0.1, mean of 3 seeds | 0.6000 ± 0.1000 | 0.5000† ± 0.1000 |",
		"talk, dev 40; talk, test 40.")
	checkLines(t, readFile(t, dir, "tables", "scores.tex"), `0.8000 {\scriptsize `)

	rows := strings.Split(strings.TrimSpace(readFile(t, dir, "tables", "seeds.csv")), "\n")
	var mean, deviation float64
	_, err := fmt.Sscanf(rows[2], "talk,dev,tuned models.m.train.rate=0.2,MAP,3,%g,%g,false,", &mean, &deviation)
	if len(rows) != 5 || err != nil || math.Abs(mean-0.8)+math.Abs(deviation-0.2) > 1e-12 {
		t.Errorf("seeds.csv has %q: %v", rows, err)
	}
	if flat := readFile(t, dir, "tables", "scores.csv"); strings.Count(flat, "\n") != 1+len(summary.Cells) {
		t.Errorf("scores.csv should have a row for each cell and no other:\n%s", flat)
	}
}

func TestOneSeedOnOneSplitAddsNothing(t *testing.T) {
	summary := seeded()
	summary.Cells = append(summary.Cells[:3], results.Cell{Dataset: "talk", Split: "test", System: "majority", Items: 40})
	if tables := markdown(t, summary, nil); len(tables) != 3 {
		t.Errorf("%d tables", len(tables))
	}
}

func TestAxesThatEndAlikeKeepTheirPaths(t *testing.T) {
	cell := results.Cell{System: "s", Axes: []results.Axis{{Key: "models.a.seed", Value: 1}, {Key: "models.b.seed", Value: 2}, {Key: "models.a.top_p", Value: 1}}}
	got := reportOf(t, &results.Summary{Cells: []results.Cell{cell}}, nil).Label(cell)
	if got != "s models.a.seed=1 models.b.seed=2 top_p=1" {
		t.Error(got)
	}
}

func TestEntitySharesAreOfEachGoldClass(t *testing.T) {
	item := func(gold string, numbers, people int) results.Item {
		return results.Item{
			Gold: answers.Gold{Label: gold}, Prediction: answers.Prediction{Label: "No"},
			Counts: map[string]int{"entities:NUM": numbers, "entities:PER": people, "examples": 9},
		}
	}
	dir, cell := t.TempDir(), invented.Scored("talk", "counts", 0.5)
	untagged := results.Item{Gold: answers.Gold{Label: "Yes"}}
	invented.StoreItems(t, dir, "id", []results.Item{item("Yes", 2, 1), item("Yes", 1, 0), item("No", 0, 5), item("None", 0, 0), item("", 0, 7), untagged})
	cell.Counts = map[string]int{"entities:NUM": 3, "entities:PER": 13}
	summary := &results.Summary{Cells: []results.Cell{invented.Scored("talk", "plain", 0.5), cell, cell}}
	if paths := write(t, dir, summary); !slices.Contains(paths, filepath.Join("plots", "entity-shares.pdf")) {
		t.Errorf("files %q", paths)
	}
	checkLines(t, readFile(t, dir, "tables", "entities.md"), "| Entities per item | PER | NUM |",
		"| talk, dev | No | 1 | 5.000 | 1.000 | 0.000 |\n| talk, dev | None | 1 | 0.000 | 0.000 | 0.000 |\n| talk, dev | Yes | 2 | 2.000 | 0.250 | 0.750 |\n\n")

	summary.Cells[2].System, summary.Cells[2].Counts = "other tagger", map[string]int{"entities:NUM": 4, "entities:PER": 13}
	entities, err := view.ReadEntities(reportOf(t, summary, nil).View, dir)
	if err != nil || fmt.Sprint(entities.Panels) != "[talk, dev: counts talk, dev: other tagger]" {
		t.Errorf("entities %+v, error %v", entities, err)
	}
}
