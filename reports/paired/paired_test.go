package paired_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/paired"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

var (
	names  = []string{"strict-macro-F1", "accuracy", "MAP"}
	labels = []string{"SUPPORTS", "REFUTES"}
)

// store writes a cell of verdicts whose only gold evidence, which has a space in its id, stands at the given rank.
func store(t *testing.T, rank int) (dir string, cell results.Cell) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir = t.TempDir()
	folder, err := folders.Claim(dir)
	must(err)
	defer folder.Close()
	writer, err := folder.NewCell("c", false)
	must(err)
	parsed, err := metrics.Parse(metrics.Builtins(), names, metrics.Options{Labels: labels})
	must(err)
	sheet := metrics.NewSheet(parsed, 4)
	for i := range 4 {
		item := results.Item{ID: fmt.Sprint("item ", i), Input: `,"gold":{"label":"x"},"prediction":{`, Status: "ok"}
		item.Gold, item.Prediction.Label = answers.Gold{Label: labels[i%2], Relevance: map[string]int{"the proof": 1}}, labels[i%2]
		for k := range 12 {
			item.Prediction.Ranking = append(item.Prediction.Ranking, answers.Hit{ID: fmt.Sprint(k), Score: float64(-k)})
		}
		if rank > 0 {
			item.Prediction.Ranking[rank-1].ID = "the proof"
		}
		item.Scores = sheet.Score(i, metrics.Case{Gold: item.Gold, Prediction: item.Prediction})
		record, err := folders.Encode(item, "tag")
		must(err)
		must(writer.Append(record))
	}
	cell = results.Cell{ID: "c", Labels: labels, Metrics: sheet.Summarize(1, 0).Estimates}
	must(writer.Commit(cell))
	return dir, cell
}

func read(t *testing.T, dir string, cell results.Cell) map[string]paired.Sample {
	t.Helper()
	samples, err := paired.Read(dir, cell, names, nil, paired.AsStored)
	if err != nil || len(samples) != len(names) {
		t.Fatalf("got %v, %v", samples, err)
	}
	return samples
}

func TestEvidenceBeyondTheStoredHitsCounts(t *testing.T) {
	foundDir, found := store(t, 12)
	missedDir, missed := store(t, 0)
	a, b := read(t, foundDir, found), read(t, missedDir, missed)
	for name, want := range map[string]float64{"strict-macro-F1": 1, "accuracy": 0, "MAP": 1.0 / 12} {
		if d, err := paired.Compare(a[name], b[name], metrics.Test{}); err != nil || d.Value != want {
			t.Errorf("%s: got %+v, %v, want %v", name, d, err, want)
		}
	}
	if err := paired.Check(a["MAP"], b["accuracy"]); err == nil || !strings.Contains(err.Error(), "scored differently") {
		t.Errorf("two metrics give %v", err)
	}
}

func TestEditedItems(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{`,"input":`, `, "input" : `, ""},
		{`"accuracy":1`, `"accuracy":0`, "the stored items give accuracy 0.75 over 4 items"},
		{`"prediction":{"label":`, `"prediction":{"text":`, "the stored items give strict-macro-F1"},
		{`"scores":{`, `"scores":[`, "line 1"},
	} {
		dir, cell := store(t, 1)
		path := filepath.Join(dir, "cells", "c", "items.jsonl")
		text, _ := os.ReadFile(path)
		if err := os.WriteFile(path, []byte(strings.Replace(string(text), c.old, c.replacement, 1)), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := paired.Read(dir, cell, names, nil, paired.AsStored); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %q", c.replacement, err, c.want)
		}
	}
}
