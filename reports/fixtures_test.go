package reports

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// A run is invented results: a grid of systems on some datasets.
type run struct {
	datasets, items int
	metrics         []string
	systems         []results.Cell
	family          string // if the datasets are its languages
	padding         int    // bytes of text in each record
}

func grid[T any](system, key string, values ...T) []results.Cell {
	cells := make([]results.Cell, len(values))
	for i, value := range values {
		cells[i] = results.Cell{System: system, Axes: []results.Axis{{Key: key, Value: value}}}
	}
	return cells
}

func prompted() []results.Cell {
	cells := []results.Cell{{System: "copy"}, {System: "zéro-shot"}}
	cells = append(cells, grid("FICL", "k", 1, 3, 5, 10)...)
	return append(cells, grid("AICL", "epsilon", 0.1, 0.2, 0.4, 0.6)...)
}

// reflecting has the ten columns of OpenFact's table, and a trivial baseline.
func reflecting() []results.Cell {
	var cells []results.Cell
	for i, system := range []string{"Llama", "DeepSeek", "GPT", "GPT FT"} {
		for k, output := range []string{"ini", "ref", "sel"}[:3-i/2] {
			cells = append(cells, results.Cell{System: system, Output: output, Usage: trace.Usage{InputTokens: 9000 * (1 + i) * (1 + 3*k)}})
		}
	}
	return append(cells, results.Cell{System: "copy", Baseline: true})
}

func lexical() []results.Cell {
	var cells []results.Cell
	for method := range strings.FieldsSeq("bm25 tf-idf lemur hiemstra pl2 dph dlh dlh13 dfiz dfic dfr-bm25 inl2 dirichlet") {
		for _, analyzer := range []string{"whitespace", "language"} {
			cells = append(cells, results.Cell{System: "lexical", Axes: []results.Axis{{Key: "method", Value: method}, {Key: "analyzer", Value: analyzer}}})
		}
	}
	return cells
}

// store writes the run's item records to a new folder.
func (r run) store(t testing.TB) (dir string, summary *results.Summary) {
	t.Helper()
	dir, summary = t.TempDir(), &results.Summary{Format: results.Format, Name: "invented", Metrics: r.metrics}
	random := rand.New(rand.NewPCG(1, 2))
	for _, dataset := range strings.Fields("deu français ara eng hi mr msa pa pol por spa ta tha")[:r.datasets] {
		for _, cell := range r.systems {
			cell.ID, cell.Dataset, cell.Split = fmt.Sprint("cell-", len(summary.Cells)), dataset, "dev"
			if r.family != "" {
				cell.Dataset, cell.Family, cell.Language = r.family+"/"+dataset, r.family, dataset
			}
			cell.N, cell.Items, cell.Metrics = r.items, r.items, map[string]metrics.Estimate{}
			if k, ok := number(&cell, "k"); ok {
				cell.Counts = map[string]int{"examples": int(k) * r.items}
			} else if epsilon, ok := number(&cell, "epsilon"); ok {
				cell.Counts = map[string]int{"examples": int(epsilon * epsilon * 30 * float64(r.items))}
			}
			items, skew := make([]results.Item, r.items), 0.6+2*random.Float64()
			for i := range items {
				items[i] = results.Item{ID: fmt.Sprint(i), Status: "ok", Gold: answers.Gold{Text: "gold"}, Input: strings.Repeat("word ", r.padding/5), Scores: map[string]float64{}}
			}
			for _, metric := range r.metrics {
				mean := 0.0
				for _, item := range items {
					item.Scores[metric] = math.Pow((random.Float64()+random.Float64())/2, skew)
					mean += item.Scores[metric] / float64(r.items)
				}
				half := 0.4 / math.Sqrt(float64(r.items))
				cell.Metrics[metric] = metrics.Estimate{Value: mean, N: r.items, CI95: [2]float64{max(0, mean-half), min(1, mean+half)}}
			}
			storeItems(t, dir, cell.ID, items)
			summary.Cells = append(summary.Cells, cell)
		}
	}
	return dir, summary
}

func storeItems(t testing.TB, dir, cellID string, items []results.Item) {
	t.Helper()
	var lines []byte
	for _, item := range items {
		line, err := json.Marshal(item)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(append(lines, line...), '\n')
	}
	writeFile(t, filepath.Join(dir, "cells", cellID, "items.jsonl"), string(lines))
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// draw returns what Draw prints.
func draw(t *testing.T, dir string, summary *results.Summary, choices map[string]any) (printed string, warnings []string) {
	t.Helper()
	var out strings.Builder
	warnings, err := Draw(&out, dir, summary, Options{Choices: choices})
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), warnings
}

// markdown returns the tables that need no items, by their names.
func markdown(t *testing.T, summary *results.Summary, choices map[string]any) map[string]string {
	t.Helper()
	v, err := chosenView(summary, choices)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, f := range v.tables() {
		var out strings.Builder
		if err := f.write(&out); err != nil {
			t.Fatal(err)
		}
		texts[strings.TrimSuffix(filepath.Base(f.path), ".md")] = out.String()
	}
	return texts
}

func write(t testing.TB, dir string, summary *results.Summary) []string {
	t.Helper()
	paths, err := Write(dir, summary)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}
