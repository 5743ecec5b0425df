package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

type listedRun struct {
	Number, Cells, Failed, Limit int
	Date, Note, Error            string
	Changes                      []string
}

func (p *project) listRuns(folder string, more ...string) (runs []listedRun) {
	p.Helper()
	stdout, _ := p.claimgrid(0, append([]string{"runs", p.path(folder), "--json"}, more...)...)
	if err := json.Unmarshal([]byte(stdout), &runs); err != nil {
		p.Fatal(err)
	}
	return runs
}

func (p *project) wantRuns(folder string, want ...int) {
	p.Helper()
	var got []int
	for _, run := range p.listRuns(folder) {
		got = append(got, run.Number)
	}
	if !slices.Equal(got, want) {
		p.Fatalf("%s has the runs %v, want %v", folder, got, want)
	}
}

// runFiles returns the summary, config, prompts, cells and prepared rows of a run.
func (p *project) runFiles(name string) map[string]string {
	p.Helper()
	run, err := results.Open(p.path(name))
	if err != nil {
		p.Fatal(err)
	}
	files := map[string]string{}
	err = fs.WalkDir(run, ".", func(file string, entry fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(file, "/")
		ours := slices.Contains([]string{"summary.json", "config.toml", "prompts", "cells", "prepared"}, top)
		if err != nil || entry.IsDir() || !ours {
			return err
		}
		data, err := fs.ReadFile(run, file)
		files[file] = string(data)
		return err
	})
	if err != nil {
		p.Fatalf("%s: %v", name, err)
	}
	return files
}

func (p *project) wantFiles(name string, want map[string]string) {
	p.Helper()
	if got := p.runFiles(name); !maps.Equal(got, want) {
		p.Fatalf("%s is not as it was: it has %v, and had %v", name, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

// storedItemFiles counts the files items.jsonl anywhere in a folder.
func (p *project) storedItemFiles(folder string) (n int) {
	for name := range p.files(folder) {
		if strings.HasSuffix(name, "/items.jsonl") {
			n++
		}
	}
	return n
}

func (p *project) copyFolder(from, to string) {
	p.Helper()
	if err := os.CopyFS(p.path(to), os.DirFS(p.path(from))); err != nil {
		p.Fatal(err)
	}
}

func TestGoodRunOutlivesTwoFailedReruns(t *testing.T) {
	t.Parallel()
	var expired atomic.Bool
	p := newProject(t, 4, func(request scripted.Request) scripted.Reply {
		if expired.Load() {
			return scripted.Reply{Status: 401, Text: "the key has expired"}
		}
		return shorten(request)
	})
	p.claimgrid(0, p.runArgs("out", "--note", "for the paper")...)
	good, tables := p.runFiles("out"), p.files("out/tables")
	_, stderr := p.claimgrid(3, p.runArgs("out", "--offline", "--cache", p.path("empty"))...)
	contains(t, stderr, "This is run 2", "out@1, with 4 cells that are no longer in the tables")
	expired.Store(true)
	p.claimgrid(3, p.runArgs("out", "--cache", p.path("empty"))...)

	runs := p.listRuns("out")
	if len(runs) != 3 || runs[0].Note != "for the paper" || runs[0].Date == "" || runs[0].Failed != 0 || runs[2].Failed == 0 {
		t.Fatalf("the runs are %+v", runs)
	}
	// A copy has no links, times or empty folders to rely on, and an @ in its name is part of that.
	p.copyFolder("out", "copy@2")
	p.wantFiles("copy@2@1", good)
	p.wantFiles("copy@2", p.runFiles("out@3"))
	if !maps.Equal(p.files("out/history/1/tables"), tables) {
		t.Error("the first run's tables were not kept")
	}
	p.claimgrid(0, "report", p.path("out@1"), "--out", p.path("again"))
	if !maps.Equal(p.files("again/tables"), tables) {
		t.Error("the first run gives other tables now")
	}
	p.claimgrid(0, "select", p.path("out@1"))
	p.claimgrid(0, "bundle", p.path("out@1"), "--out", p.path("first.zip"))
	p.claimgrid(0, "replay", p.path("first.zip"), "--data", p.dir, "--out", p.path("out"))
	if got := len(p.summary().Cells); got != chatCells+1 {
		t.Errorf("the replay has %d cells", got)
	}

	first, _ := results.Open(p.path("out@1"))
	if err := fstest.TestFS(first, slices.Collect(maps.Keys(good))...); err != nil {
		t.Error(err)
	}
}

func TestTrialsAndAnotherConfigLeaveEachRunWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, shorten)
	var stored []map[string]string
	for _, more := range [][]string{
		nil, {"--limit", "1"}, {"--limit", "2"}, nil, nil, {"--set", "system.adaptive.epsilon=0.5"}, {"--set", "name=other", "--only", "copy"},
	} {
		p.claimgrid(0, p.runArgs("out", more...)...)
		stored = append(stored, p.runFiles("out"))
	}
	for i, files := range stored {
		p.wantFiles(fmt.Sprint("out@", i+1), files)
	}
	if got, want := p.storedItemFiles("out"), 3*(chatCells+1)+1; got != want {
		t.Errorf("%d cells are stored, and %d differ", got, want)
	}
	var changes []string
	for _, run := range p.listRuns("out") {
		changes = append(changes, strings.Join(run.Changes, "; "))
	}
	want := []string{
		"", "--limit 1; 5 cells changed", "--limit 2; 5 cells changed", "no --limit; 5 cells changed", "nothing",
		"config: system.adaptive.epsilon; 1 cell changed", "another config, other; 1 cell dropped",
	}
	if !slices.Equal(changes, want) {
		t.Errorf("the changes are\n%q, want\n%q", changes, want)
	}
	p.claimgrid(0, "compare", p.path("out@5"), p.path("out@6"))
	_, stderr := p.claimgrid(2, "report", p.path("out@9"))
	contains(t, stderr, "has no run 9, and its newest is 7")
	_, stderr = p.claimgrid(2, p.runArgs("out@9")...)
	contains(t, stderr, "a stored run is never written to")
}

func TestRunOfAnotherSplitAddsToTheSummary(t *testing.T) {
	t.Parallel()
	p := newProject(t, 4, shorten)
	p.withTestSplit(2)
	config := strings.Replace(p.read("grid.toml"), "test = ", "prepare = [{method = 'tidy', splits = ['train', 'dev']}]\ntest = ", 1)
	p.write("grid.toml", "metrics = ['chrF', 'METEOR']\n"+config+`
[[published]]
source = "An invented paper"
metric = "METEOR"
split = "dev"
columns = [{system = "copy"}]
rows = [{dataset = "deu", values = [0.25]}]
`)
	p.claimgrid(0, p.runArgs("out")...)
	p.claimgrid(0, "select", p.path("out"))
	calls := p.chats()
	p.claimgrid(0, p.runArgs("out", "--split", "test")...)
	if made := p.chats() - calls; made > 2*chatCells {
		t.Errorf("%d calls were made for two test items", made)
	}
	p.claimgrid(0, p.runArgs("both", "--split", "dev,test")...)
	p.sameResults("out", "both")

	// So it is when shards are merged.
	for _, split := range []string{"dev", "test"} {
		for _, shard := range []string{"1", "2"} {
			p.claimgrid(0, p.runArgs("shard"+shard, "--split", split, "--shard", shard+"/2", "--note", "in shards")...)
		}
		p.claimgrid(0, "merge", p.path("shard1"), p.path("shard2"), "--out", p.path("merged"))
	}
	p.sameResults("merged", "both")
	p.claimgrid(0, "merge", p.path("shard1@1"), p.path("shard2@1"), "--out", p.path("merged"))
	p.sameResults("merged", "both")
	if runs := p.listRuns("merged"); len(runs) != 3 || runs[0].Note != "in shards" {
		t.Errorf("the merged runs are %+v", runs)
	}

	p.claimgrid(0, "submit", p.path("out"))
	for _, folder := range []string{"out", "merged"} {
		p.claimgrid(0, "select", p.path(folder))
		p.claimgrid(0, "bundle", p.path(folder), "--out", p.path("both.zip"))
		p.claimgrid(0, "replay", p.path("both.zip"), "--data", p.dir, "--out", p.path("replayed"))
	}

	// Cells of data that has changed since are not kept beside the new ones.
	p.write("dev.csv", posts("anders", 3))
	p.claimgrid(0, p.runArgs("out", "--split", "test")...)
	if slices.ContainsFunc(p.summary().Cells, func(cell results.Cell) bool { return cell.Split == "dev" }) {
		t.Error("dev cells of the old data are in the summary")
	}
}

func TestEditAtTheTopNeverAltersAnOlderRunUnseen(t *testing.T) {
	t.Parallel()
	p := newProject(t, 3, shorten)
	p.claimgrid(0, p.runArgs("out")...)
	first := p.runFiles("out")
	p.claimgrid(0, p.runArgs("out")...)
	items := "out/cells/" + p.summary().Cells[0].ID + "/items.jsonl"
	p.write("out/config.toml", "# mine\n"+p.read("out/config.toml"))
	p.write("out/summary.json", strings.ReplaceAll(p.read("out/summary.json"), `"value": 0.`, `"value": 0.9`))
	p.wantFiles("out@1", first)

	edited := strings.ReplaceAll(p.read(items), `"METEOR":0.`, `"METEOR":0.9`)
	p.write(items, edited)
	for _, command := range []string{"select", "report"} {
		_, stderr := p.claimgrid(2, command, p.path("out@1"))
		contains(t, stderr, "was changed after run 1 wrote it")
	}

	// The same run again mends it, and keeps the edits.
	p.claimgrid(0, p.runArgs("out")...)
	p.wantFiles("out@1", first)
	aside := p.files("out/history/set-aside/1")
	if aside[strings.TrimPrefix(items, "out/")] != edited || !strings.HasPrefix(aside["config.toml"], "# mine") {
		t.Errorf("set aside: %v", slices.Sorted(maps.Keys(aside)))
	}
}

func TestOnlyDeleteRemovesARunAndItsNumberIsNotReused(t *testing.T) {
	t.Parallel()
	p := newProject(t, 3, shorten)
	p.claimgrid(0, p.runArgs("out")...)
	p.claimgrid(0, "select", p.path("out"))
	p.copyFolder("out", "first")
	p.claimgrid(0, p.runArgs("out", "--limit", "1")...)
	p.claimgrid(0, p.runArgs("out", "--set", "system.adaptive.epsilon=0.5")...)
	p.claimgrid(0, "select", p.path("out"), "--only", "system=copy,adaptive")
	third := p.runFiles("out")

	for _, numbers := range []string{"2,7", "1,2,3", "0"} {
		p.claimgrid(2, "runs", p.path("out"), "--delete", numbers)
	}
	p.wantRuns("out", 1, 2, 3)
	p.listRuns("out", "--delete", "2")
	p.wantRuns("out", 1, 3)
	p.wantFiles("out", third)
	p.listRuns("out", "--delete", "3")
	p.wantFiles("out", p.runFiles("first"))
	p.sameResults("out", "first")
	if p.read("out/selection.json") != p.read("first/selection.json") || p.storedItemFiles("out") != chatCells+1 {
		t.Errorf("the folder has %v", slices.Sorted(maps.Keys(p.files("out"))))
	}
	p.claimgrid(0, p.runArgs("out")...)
	p.wantRuns("out", 1, 4)
	p.listRuns("out", "--delete", "1")
	p.wantFiles("out@4", p.runFiles("out"))
}

func TestScoredFilesHaveAHistoryToo(t *testing.T) {
	t.Parallel()
	p := newProject(t, 3, shorten)
	var stored []map[string]string
	for _, answer := range []string{"Die Brücke", "Die Schule", "Die Fähre"} {
		p.write("pred.csv", "normalized claim\n"+strings.Repeat(answer+"\n", 3))
		p.claimgrid(0, "score", "--format", "ct25-claimnorm", "--gold", p.path("dev.csv"), "--pred", p.path("pred.csv"), "--out", p.path("out"))
		stored = append(stored, p.runFiles("out"))
	}
	p.wantFiles("out@1", stored[0])
	p.claimgrid(0, "compare", p.path("out@1"), p.path("out@3"))
}
