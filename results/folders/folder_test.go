package folders_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// store runs one cell of one item into dir, and finishes the run if asked to.
func store(t *testing.T, dir string, cell results.Cell, finish bool) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder, err := folders.LockForRun(dir)
	check(err)
	defer folder.Close()
	w, err := folder.NewCell(cell.ID, false)
	check(err)
	record, err := folders.Encode(results.Item{ID: "0"}, "tag")
	check(err)
	check(w.Append(record))
	check(w.Commit(cell))
	if finish {
		check(folder.Finish(&results.Summary{Format: results.Format, Cells: []results.Cell{cell}}, folders.Recipe{}))
	}
}

func TestUnfinishedRunLeavesTheTopAsItWas(t *testing.T) {
	good, worse := results.Cell{ID: "c", Inputs: "same", Failed: 1}, results.Cell{ID: "c", Inputs: "same", Failed: 9}
	dir := t.TempDir()
	store(t, dir, good, true)
	store(t, dir, worse, false) // as if killed before the summary
	summary, err := results.ReadSummary(dir)
	cell, _ := os.ReadFile(filepath.Join(dir, "cells", "c", "cell.json"))
	if err != nil || summary.Cells[0].Failed != 1 || !strings.Contains(string(cell), `"failed": 1`) {
		t.Errorf("%v: the summary is %+v, and its cell %s", err, summary, cell)
	}
}

func TestCellOfAnUnfinishedRunIsSetAside(t *testing.T) {
	dir := t.TempDir()
	store(t, dir, results.Cell{ID: "unfinished"}, false)
	store(t, dir, results.Cell{ID: "c"}, true)
	if _, err := os.Stat(filepath.Join(dir, "history", "set-aside", "1", "cells", "unfinished", "items.jsonl")); err != nil {
		t.Error(err)
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	store(t, dir, results.Cell{ID: "c"}, true)
	newer := `{"format": 99, "cells": {"now": "a table"}}`
	if err := os.WriteFile(filepath.Join(dir, "summary.json"), []byte(newer), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := folders.LockForRun(dir); err == nil || !strings.Contains(err.Error(), "upgrade claimgrid") {
		t.Errorf("got %v", err)
	}
}
