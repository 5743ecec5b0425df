package compare

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

var (
	storedMetrics = []string{"strict-macro-F1", "accuracy", "MAP"}
	verdicts      = []string{"SUPPORTS", "REFUTES"}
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
	folder, err := folders.LockForRun(dir)
	must(err)
	defer folder.Close()
	writer, err := folder.NewCell("c", false)
	must(err)
	parsed, err := metrics.Parse(metrics.Builtins(), storedMetrics, metrics.Options{Labels: verdicts})
	must(err)
	sheet := metrics.NewSheet(parsed, 4)
	for i := range 4 {
		item := results.Item{ID: fmt.Sprint("item ", i), Input: `,"gold":{"label":"x"},"prediction":{`, Status: "ok"}
		item.Gold, item.Prediction.Label = answers.Gold{Label: verdicts[i%2], Relevance: map[string]int{"the proof": 1}}, verdicts[i%2]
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
	cell = results.Cell{ID: "c", Labels: verdicts, Metrics: sheet.Summarize(1, 0).Estimates}
	must(writer.Commit(cell))
	return dir, cell
}

func read(t *testing.T, dir string, cell results.Cell) samples {
	t.Helper()
	all, err := (&Run{Dir: dir, read: ReaderOf(dir)}).readSamples(&cell, storedMetrics, metrics.Builtins(), asStored)
	if err != nil || len(all) != len(storedMetrics) {
		t.Fatalf("got %v, %v", all, err)
	}
	return all
}

func TestEvidenceBeyondTheStoredHitsCounts(t *testing.T) {
	foundDir, found := store(t, 12)
	missedDir, missed := store(t, 0)
	a, b := read(t, foundDir, found), read(t, missedDir, missed)
	for name, want := range map[string]float64{"strict-macro-F1": 1, "accuracy": 0, "MAP": 1.0 / 12} {
		if d, err := compareSamples(a[name], b[name], metrics.Test{}); err != nil || d.Value != want {
			t.Errorf("%s: got %+v, %v, want %v", name, d, err, want)
		}
	}
	if err := checkPaired(a["MAP"], b["accuracy"]); err == nil || !strings.Contains(err.Error(), "scored differently") {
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
		_, err := (&Run{Dir: dir, read: ReaderOf(dir)}).readSamples(&cell, storedMetrics, metrics.Builtins(), asStored)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %q", c.replacement, err, c.want)
		}
	}
}
