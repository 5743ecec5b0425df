package cli_test

import (
	"maps"
	"strings"
	"testing"
)

func TestReportOfSeveralRunsTellsApartOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, shorten)
	p.claimgrid(0, p.runArgs("whole")...)
	p.claimgrid(0, p.runArgs("a", "--only", "system=copy,zero-shot")...)
	p.claimgrid(0, p.runArgs("b", "--only", "system!=zero-shot")...)
	p.claimgrid(0, "report", p.path("a"), p.path("b"), "--out", p.path("joined"))
	if got, want := p.read("joined/tables/scores.csv"), p.read("whole/tables/scores.csv"); got != want {
		t.Errorf("two halves of a grid give\n%s\nand the whole gives\n%s", got, want)
	}

	p.claimgrid(0, p.runArgs("whole", "--set", "system.adaptive.max_examples=1")...)
	before := p.files("whole")
	stdout, stderr := p.claimgrid(0, "report", p.path("whole@1"), p.path("whole"), "--only", "system=copy,adaptive", "--out", p.path("joined"))
	table := p.read("joined/tables/scores.csv")
	if strings.Count(table, ",adaptive,") != 2*strings.Count(table, ",copy,") {
		t.Errorf("the system that changed should stand twice, and the other once:\n%s%s%s", table, stdout, stderr)
	}
	contains(t, table, "whole@1")

	// Scores on other items are not set against each other.
	p.claimgrid(0, p.runArgs("trial", "--limit", "2")...)
	stdout, stderr = p.claimgrid(0, "report", p.path("whole"), p.path("trial"))
	contains(t, stdout+stderr, "deu (--limit 2)", "No file was written")
	if strings.Contains(stdout, "Cut by --limit") {
		t.Errorf("the whole run is said to be cut:\n%s", stdout)
	}
	p.write("dev.csv", posts("anders", 4))
	p.claimgrid(0, p.runArgs("other")...)
	p.claimgrid(0, "report", p.path("whole"), p.path("other"), "--out", p.path("joined"))
	contains(t, p.read("joined/tables/scores.csv"), "deu in "+p.path("other"), "deu in "+p.path("whole"))

	_, stderr = p.claimgrid(2, "report", p.path("whole"), p.path("trial"), "--out", p.path("whole"))
	contains(t, stderr, "holds another run")
	if !maps.Equal(p.files("whole"), before) {
		t.Error("a report of several runs changed one of them")
	}
}
