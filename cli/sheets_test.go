package cli_test

import (
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/claimgrid/claimgrid/results"
)

func TestEachSheetOfPredictionsGivesItsOwnCell(t *testing.T) {
	p := newPredictionsProject(t, plainDev, `{ name = "mine", method = "predictions", path = "both.xlsx", grid.sheet = ["right", "half"] }`)
	book := excelize.NewFile()
	for sheet, column := range map[string][]string{
		"right": {"prediction", "yes", "no", "yes", "no", "yes", "no"},
		"half":  {"prediction", "no", "no", "no", "no", "no", "no"},
	} {
		if _, err := book.NewSheet(sheet); err != nil {
			t.Fatal(err)
		}
		if err := book.SetSheetCol(sheet, "A1", &column); err != nil {
			t.Fatal(err)
		}
	}
	if err := book.SaveAs(p.path("both.xlsx")); err != nil {
		t.Fatal(err)
	}

	p.claimgrid(0, p.runArgs("out")...)
	score := []string{"score", "--format", "table", "--task", "classify", "--gold", p.path("dev.csv"), "--pred", p.path("both.xlsx")}
	_, stderr := p.claimgrid(2, score...)
	contains(t, stderr, "--sheet")
	for i, want := range []struct {
		sheet    string
		accuracy float64
	}{{"right", 1}, {"half", 0.5}} {
		p.claimgrid(0, append(score, "--sheet", want.sheet, "--out", p.path(want.sheet))...)
		scored, err := results.ReadSummary(p.path(want.sheet))
		if err != nil {
			t.Fatal(err)
		}
		for command, cell := range map[string]results.Cell{"run": p.summary().Cells[i], "score": scored.Cells[0]} {
			if got := cell.Metrics["accuracy"].Value; got != want.accuracy {
				t.Errorf("%s gives the sheet %q the accuracy %v, want %v", command, want.sheet, got, want.accuracy)
			}
		}
	}
}
