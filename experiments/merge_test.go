package experiments_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/cluster"
	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// runIn runs the grid, or a shard of it, into a folder of the lab, with a cache of that folder's own.
func (l *lab) runIn(name string, shard cluster.Shard, options experiments.Options) string {
	l.Helper()
	dir := filepath.Join(l.dir, name)
	e, err := l.load(options)
	run := experiments.RunOptions{Out: dir, Cache: dir + "-cache"}
	if err == nil && shard.Count == 0 {
		_, err = e.Run(l.Context(), run)
	} else if err == nil {
		_, err = cluster.RunShard(l.Context(), e, shard, run)
	}
	if err != nil {
		l.Fatal(err)
	}
	return dir
}

// mergeEqualsRun runs the grid whole and in shards, compares the two, and returns the merged summary.
func (l *lab) mergeEqualsRun(shards int, options experiments.Options) *results.Summary {
	l.Helper()
	var dirs []string
	for i := 1; i <= shards; i++ {
		dirs = append(dirs, l.runIn(fmt.Sprint("shard", i), cluster.Shard{Index: i, Count: shards}, options))
	}
	summary, err := cluster.Merge(dirs, l.out(), filepath.Join(l.dir, "joined"))
	if err != nil {
		l.Fatal(err)
	}
	merged, local := l.stored(l.out()), l.stored(l.runIn("local", cluster.Shard{}, options))
	if a, b := slices.Sorted(maps.Keys(merged)), slices.Sorted(maps.Keys(local)); !slices.Equal(a, b) {
		l.Fatalf("merged: %q\nlocal:  %q", a, b)
	}
	for name, want := range local {
		if merged[name] != want {
			l.Errorf("%s differs\nmerged: %s\nlocal:  %s", name, merged[name], want)
		}
	}
	return summary
}

// stored returns the files of a results folder, less what depends on when and where it was made.
func (l *lab) stored(dir string) map[string]string {
	l.Helper()
	files, folder := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "places.json") || strings.HasPrefix(name, "history/") {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		files[name] = string(data)
		return err
	})
	if err != nil {
		l.Fatal(err)
	}
	summary, err := results.ReadSummary(dir)
	if err != nil {
		l.Fatal(err)
	}
	summary.Models, summary.Provenance.Finished, summary.Provenance.Seconds = nil, "", 0
	slices.Sort(summary.Warnings)
	text, _ := json.Marshal(summary)
	files["summary.json"] = string(text)
	return files
}

func TestMergeEqualsARunWithFoldsVotesAndBaselines(t *testing.T) {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		return scripted.Reply{Text: []string{"yes", "no"}[len(r.Raw)%2]}
	})
	l := newFoldsLab(t, strings.Replace(foldsConfig, "baselines = false", "", 1)+chatModel+`
[[system]]
method = "witness"
[[system]]
method = "zero-shot"
model  = "m"
grid."models.m.seed" = [1, 10]
[[system]]
method = "vote"
of     = ["witness", "zero-shot"]
[[published]]
source  = "An invented paper"
split   = "dev"
metric  = "accuracy"
columns = [{ system = "vote" }, { outside = "Another" }]
rows    = [{ dataset = "news", values = [0.25, 0.5] }]
`)
	summary := l.mergeEqualsRun(3, set("models.m.base_url="+server.URL))
	if len(summary.Cells) != 5 || !summary.Cells[4].Baseline || len(summary.Published[0].Cells) != 1 || summary.Cells[3].Failed > 0 {
		t.Errorf("%+v", summary)
	}
}

func TestMergeEqualsARunWithStepsAndChecks(t *testing.T) {
	config := strings.Replace(cleanConfig, "baselines = false", `splits = ["dev", "train"]`, 1) + `
[checks.faithfulness]
method = "judge"
model  = "m"
[[dataset]]
name    = "emptied"
format  = "ct25-claimnorm"
dev     = "photos.csv"
train   = "train.csv"
prepare = [{ method = "flag", model = "m" }]
`
	l, _ := newCleanLab(t, config, func(r scripted.Request) scripted.Reply {
		if strings.Contains(r.Last(), `"statement"`) {
			return scripted.Reply{Text: fmt.Sprintf(`{"supported": %t}`, strings.Contains(r.Last(), "new"))}
		}
		return cleaner(r)
	})
	l.write("photos.csv", "post,normalized claim\nlook at the photo,The ferry sank\n")
	summary := l.mergeEqualsRun(5, experiments.Options{Limit: 2})
	if len(summary.Cells) != 6 || len(summary.Prepared) != 4 || !slices.Contains(summary.Metrics, "faithfulness") {
		t.Errorf("%+v", summary)
	}
}

func TestMergeDropsTheRecordsOfDataThatHasChanged(t *testing.T) {
	const config = postsConfig + `
[[dataset]]
name    = "shorter"
format  = "ct25-claimnorm"
dev     = { path = "train.csv", rows = [1, 4] }
prepare = ["tidy"]
[[dataset]]
name = "not run again"
from = "shorter"
[[system]]
method = "copy"
`
	l := newLab(t, config, posts())
	l.runIn("out", cluster.Shard{}, set())
	l.runIn("local", cluster.Shard{}, set())
	l.write("grid.toml", strings.Replace(config, "[1, 4]", "[1, 3]", 1))
	summary := l.mergeEqualsRun(2, experiments.Options{Only: []string{"dataset=shorter"}})
	if len(summary.Cells) != 2 || len(summary.Prepared) != 1 || summary.Prepared[0].Before != 3 {
		t.Errorf("%+v", summary)
	}
}
