package cli_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// exported exports to a new CSV file, and returns its rows by the names of their columns.
func (p *project) exported(args ...string) (rows []map[string]string) {
	p.Helper()
	path := filepath.Join(p.TempDir(), "items.csv")
	p.claimgrid(0, append([]string{"export", "--out", path}, args...)...)
	text, err := os.ReadFile(path)
	if err != nil {
		p.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		p.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// wantTotals checks that the exported rows of each cell add up to the figures of its summary.
func (p *project) wantTotals(name string) {
	p.Helper()
	summary, err := results.ReadSummary(name)
	if err != nil {
		p.Fatal(err)
	}
	rows := p.exported(name)
	for _, cell := range summary.Cells {
		items := float64(cell.Items)
		for column, want := range map[string]float64{
			"scores.METEOR": cell.Metrics["METEOR"].Value * items, "cost": cell.Usage.Cost,
			"input_tokens": float64(cell.Usage.InputTokens), "output_tokens": float64(cell.Usage.OutputTokens),
		} {
			var sum float64
			for _, row := range rows {
				if row["cell"] == cell.ID {
					value, _ := strconv.ParseFloat(row[column], 64)
					sum += value
				}
			}
			if math.Abs(sum-want) > 1e-9 {
				p.Errorf("%s: %s sums to %v, want %v", cell.Name(), column, sum, want)
			}
		}
	}
}

func TestExportAddsUpToTheSummary(t *testing.T) {
	p := newProject(t, 5, func(request scripted.Request) scripted.Reply {
		if strings.Contains(request.Last(), "neu3") {
			return scripted.Reply{Text: "{", Finish: "length"}
		}
		return shorten(request)
	})
	p.claimgrid(3, p.runArgs("offline", "--offline")...) // its calls have estimates, which are no usage
	p.wantTotals(p.path("offline"))
	p.claimgrid(3, p.runArgs("out")...)
	p.wantTotals(p.path("out"))
	p.wantTotals("testdata/formats/1/results")

	rows := p.exported(p.path("out"), "--only", "fixed", "--only", "k=2")
	failed := rows[3]
	if len(rows) != 5 || failed["grid.k"] != "2" || failed["id"] != "3" || failed["status"] != "cut-off" || failed["error"] == "" {
		t.Errorf("the rows are %v", rows)
	}
	_, stderr := p.claimgrid(0, "export", p.path("offline"), "--out", p.path("offline.csv"))
	contains(t, stderr, "5 of 5 items were not run")
}

func TestExportTakesSeveralRunsAndLeavesAnUnknownCostEmpty(t *testing.T) {
	p := newProject(t, 2, shorten)
	p.claimgrid(0, p.runArgs("out", "--only", "zero-shot")...)
	p.write("grid.toml", strings.NewReplacer("input_price  = 1000", "", "output_price = 2000", "").Replace(p.read("grid.toml")))
	p.claimgrid(0, p.runArgs("out", "--only", "zero-shot")...)
	rows := p.exported(p.path("out@1"), p.path("out"))
	if len(rows) != 4 || rows[0]["cost"] == "" || rows[2]["cost"] != "" || rows[2]["calls"] != "1" || rows[0]["run"] == rows[2]["run"] {
		t.Errorf("the rows are %v", rows)
	}
}

func TestExportFindsAColumnThatOnlyALateItemFills(t *testing.T) {
	p := newPredictionsProject(t, plainDev, mine)
	var gold strings.Builder
	gold.WriteString("id,text,label\n")
	for i := range 500 {
		fmt.Fprintf(&gold, "t%d,text %[1]d,%s\n", i, []string{"yes", "no"}[i%2])
	}
	p.write("dev.csv", gold.String())
	p.write("mine-dev.csv", "id,prediction\nt499,yes\n")
	p.claimgrid(3, p.runArgs("out")...)
	if rows := p.exported(p.path("out"), "--only", "mine"); len(rows) != 500 || rows[499]["prediction.label"] != "yes" {
		t.Errorf("of %d rows the last is %v", len(rows), rows[len(rows)-1])
	}
}

func TestExportReplacesOnlyItsOwnFile(t *testing.T) {
	p := newPredictionsProject(t, plainDev, mine)
	p.claimgrid(0, p.runArgs("out")...)
	export := func(status int, name string, flags ...string) string {
		t.Helper()
		_, stderr := p.claimgrid(status, append([]string{"export", p.path("out"), "--out", p.path(name)}, flags...)...)
		return stderr
	}
	for _, name := range []string{"items.csv", "items.parquet"} {
		export(0, name)
		whole := p.read(name)
		export(0, name, "--only", "mine")
		if p.read(name) == whole {
			t.Errorf("%s was not replaced", name)
		}
		export(0, name)
		contains(t, export(2, name, "--only", "nobody"), "nobody")
		if p.read(name) != whole {
			t.Errorf("%s has other bytes the second time", name)
		}
	}
	p.write("notes.csv", strings.ReplaceAll(p.read("items.csv"), "\n", ",note\n"))
	p.write("saved.csv", strings.ReplaceAll(p.read("items.csv"), "\n", "\r\n"))
	p.write("other.parquet", "PAR1")
	for _, name := range []string{"dev.csv", "out/tables/scores.csv", "notes.csv", "saved.csv", "other.parquet"} {
		contains(t, export(2, name), "would overwrite")
	}
	contains(t, export(2, "items.xlsx"), "must end in .parquet or .csv")

	whole, items := p.read("items.csv"), "out/cells/"+p.summary().Cells[1].ID+"/items.jsonl"
	first, _, _ := strings.Cut(p.read(items), "\n")
	p.write(items, first+"\n")
	contains(t, export(2, "items.csv"), "has 1 stored items, but the summary counts 6")
	if p.read("items.csv") != whole {
		t.Error("a failed export changed the file")
	}
}

func TestExportedTextsAreNoFormulas(t *testing.T) {
	p := newPredictionsProject(t, plainDev, mine)
	p.write("dev.csv", strings.Replace(gold6, "the dam broke", "\"=SUM(A1);@x\nmore\"", 1))
	p.claimgrid(0, p.runArgs("out")...)
	if got := p.exported(p.path("out"))[0]["input"]; got != "'=SUM(A1);'@x more" {
		t.Errorf("the input is %q", got)
	}
}
