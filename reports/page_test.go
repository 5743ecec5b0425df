package reports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/internal/invented"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

func TestPageJudgesFiguresThatTheTablesHide(t *testing.T) {
	dir, summary := invented.Run{Datasets: 1, Items: 30, Metrics: []string{"METEOR"}, Systems: invented.Prompted()[:2]}.Store(t)
	hidden := &summary.Cells[1]
	hidden.Limit, summary.Report = hidden.Items, map[string]any{"only": []any{"system=copy"}}
	summary.Published = []results.Figure{{Dataset: hidden.Dataset, Split: hidden.Split, Metric: "METEOR", Value: 0.4, Digits: 2, Cells: []string{hidden.ID}}}
	write(t, dir, summary)
	if strings.Contains(readFile(t, dir, folders.TablesFolder, "scores.md"), hidden.System) {
		t.Fatal("the table shows the cell that should be hidden")
	}
	if !strings.Contains(readFile(t, dir, folders.PageFile), `"verdict":"not comparable: `+view.CutByLimit) {
		t.Error("the page lacks the figure, or judges it on a run that was cut short")
	}
	checkLines(t, readFile(t, dir, folders.PageFile), `"figure_notes":["Verdicts: not comparable 1."`)
}

func TestDamagedRecordIsNamed(t *testing.T) {
	dir, summary := invented.Run{Datasets: 1, Items: 2, Metrics: []string{"METEOR"}, Systems: invented.Prompted()[:2]}.Store(t)
	file := "cells/" + summary.Cells[1].ID + "/items.jsonl"
	if err := os.WriteFile(filepath.Join(dir, file), []byte("{}\n{\"id\":"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := (Options{}).Write(dir, summary); !fault.IsInput(err) || !strings.Contains(err.Error(), file+": line 2") {
		t.Errorf("got %v", err)
	}
}
