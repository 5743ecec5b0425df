package folders_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/folders"
	"github.com/claimgrid/claimgrid/results"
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
	folder, err := folders.Claim(dir)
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

func TestSummaryNeverOutlivesItsCells(t *testing.T) {
	good, worse := results.Cell{ID: "c", Inputs: "same", Failed: 1}, results.Cell{ID: "c", Inputs: "same", Failed: 9}
	for name, c := range map[string]struct {
		first, second           results.Cell
		summaryStays, firstKept bool
	}{
		"repeated":  {good, good, true, false},
		"completed": {worse, good, false, false},
		"spoilt":    {good, worse, false, true},
	} {
		dir := t.TempDir()
		store(t, dir, c.first, true)
		for name, text := range map[string]string{folders.ReportList: fmt.Sprintf("%x  tables/scores.md\n", sha256.Sum256([]byte("old"))), "tables/scores.md": "old"} {
			if err := atomicfile.Write(filepath.Join(dir, name), func(w io.Writer) error { _, err := io.WriteString(w, text); return err }); err != nil {
				t.Fatal(err)
			}
		}
		store(t, dir, c.second, false) // as if killed before the summary
		_, summaryErr := results.ReadSummary(dir)
		_, keptErr := os.Stat(filepath.Join(dir, "superseded", "cells", "c", "items.jsonl"))
		_, tableErr := os.Stat(filepath.Join(dir, "tables", "scores.md"))
		if (summaryErr == nil) != c.summaryStays || (tableErr == nil) != c.summaryStays || (keptErr == nil) != c.firstKept {
			t.Errorf("%s: summary: %v; first result: %v", name, summaryErr, keptErr)
		}
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	store(t, dir, results.Cell{ID: "c"}, true)
	newer := `{"format": 2, "cells": {"now": "a table"}}`
	if err := os.WriteFile(filepath.Join(dir, "summary.json"), []byte(newer), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := folders.Claim(dir); err == nil || !strings.Contains(err.Error(), "upgrade claimgrid") {
		t.Errorf("got %v", err)
	}
}
