package cli_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/results"
)

const supersededFixture = "testdata/superseded"

func (p *project) rerunFixture() {
	p.Helper()
	p.claimgrid(0, p.runArgs("results", "--set", "system.nearest.retriever.seed=3")...)
}

// wantContentsKept checks that the content of each file is still somewhere in the folder "results".
func (p *project) wantContentsKept(before map[string]string) {
	p.Helper()
	after := slices.Collect(maps.Values(p.files("results")))
	for name, content := range before {
		if !slices.Contains(after, content) {
			p.Errorf("%s was lost", name)
		}
	}
}

func TestSupersededOpensAsEarlierRunsAndIsMigratedWhole(t *testing.T) {
	t.Parallel()
	p := copyFixture(t, supersededFixture)
	p.write("results/superseded/notes.txt", "the user's own")
	before := p.files("results")

	runs := p.listRuns("results")
	if len(runs) != 3 || runs[0].Limit != 1 || runs[0].Cells != 2 || runs[1].Cells != 2 || runs[2].Cells != 2 {
		t.Fatalf("the runs are %+v", runs)
	}
	var stored []map[string]string
	for _, run := range runs {
		name := fmt.Sprint("results@", run.Number)
		stored = append(stored, p.runFiles(name))
		p.claimgrid(0, "report", p.path(name), "--out", p.path("tables"))
	}
	if stored[1]["summary.json"] != before["superseded/summary.json"] || stored[1]["config.toml"] != "" {
		t.Error("the displaced run has another summary, or a config that is not its own")
	}
	p.claimgrid(0, "compare", p.path("results@2"), p.path("results"))
	if !maps.Equal(p.files("results"), before) {
		t.Fatal("reading changed the folder")
	}

	p.rerunFixture()
	p.wantRuns("results", 1, 2, 3, 4)
	for i, files := range stored {
		p.wantFiles(fmt.Sprint("results@", i+1), files)
	}
	p.wantContentsKept(before)
	if _, err := os.Stat(p.path("results/superseded")); err == nil {
		t.Error("superseded/ is still there")
	}
	_, stderr := p.claimgrid(0, "report", p.path("results@2"), "--digits", "1")
	if strings.Contains(stderr, "kept as") {
		t.Errorf("the displaced tables pass for the user's: %s", stderr)
	}
}

// Format 1 displaced the summary as soon as one cell differed, so an interrupted run left none at the top.
func TestSupersededWithNoSummaryAtTheTopComesBack(t *testing.T) {
	t.Parallel()
	p := copyFixture(t, supersededFixture)
	if err := os.Remove(p.path("results/summary.json")); err != nil {
		t.Fatal(err)
	}
	before, displaced := p.files("results"), p.runFiles("results@2")
	p.claimgrid(0, "select", p.path("results@2"))
	p.wantRuns("results", 1, 2)
	p.wantFiles("results", displaced)
	p.wantContentsKept(map[string]string{"a cell": before["cells/deu-dev-nearest-1f6f503f6e/cell.json"]})
}

func TestSupersededSummaryIsHeldToTheCellsThatAreLeft(t *testing.T) {
	t.Parallel()
	p := copyFixture(t, supersededFixture)
	if err := os.RemoveAll(p.path("results/superseded/cells/deu-dev-nearest-83f7a322e5")); err != nil {
		t.Fatal(err)
	}
	before := p.read("results/superseded/summary.json")
	p.rerunFixture()
	summary, err := results.ReadSummary(p.path("results@2"))
	if err != nil || len(summary.Cells) != 1 {
		t.Fatalf("%v: %+v", err, summary)
	}
	contains(t, strings.Join(summary.Warnings, "\n"), "did not keep the items of 1 of this run's cells")
	p.wantContentsKept(map[string]string{"the summary": before})
}

func TestRunThatATrialDisplacedCanBeBundledAndSubmitted(t *testing.T) {
	t.Parallel()
	p := copyFixture(t, "testdata/displaced")
	p.claimgrid(0, "bundle", p.path("results@1"), "--data", p.dir, "--cache", p.path("cache"), "--out", p.path("run.zip"))
	p.claimgrid(0, "replay", p.path("run.zip"), "--data", p.dir, "--out", p.path("out"))
	if summary := p.summary(); summary.Limit != 0 || summary.Cells[0].Items < 2 {
		t.Errorf("the trial was replayed in place of the run: %+v", summary.Cells[0])
	}
	p.claimgrid(0, "submit", p.path("results@1"), "--use", "copy", "--split", "dev",
		"--data", p.dir, "--cache", p.path("cache"), "--out", p.path("submitted"))
}
