//go:build unix

package cli_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/results"
)

var randomKills = flag.Int("kills", 20, "how many processes TestRandomKillsLoseNoRunAndNoReply kills")

// A killer kills commands while they write, and knows what must outlive them.
type killer struct {
	*project
	random  *rand.Rand
	runs    map[int]map[string]string // the files of each run of the folder "out"
	highest int                       // of the numbers that were ever given
	replies []string                  // the lines of the cache's export
	midway  int                       // kills that left work unfinished
}

func TestRandomKillsLoseNoRunAndNoReply(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	k := &killer{project: newProject(t, 3, shorten), random: rand.New(rand.NewPCG(14, 200)), runs: map[int]map[string]string{}}
	k.claimgrid(0, k.runArgs("out")...)
	k.check(0)
	scenes := []struct {
		name string
		play func() (killed bool)
	}{{"run", k.killRun}, {"report", k.killReport}, {"delete", k.killDelete}, {"migration", k.killMigration}, {"bundle", k.killBundle}}
	turns := []int{0, 0, 1, 0, 2, 3, 0, 2, 3, 4}
	kills, midway := map[string]int{}, map[string]int{}
	for turn, killed := 0, 0; killed < *randomKills; turn++ {
		if turn > 20**randomKills {
			t.Fatalf("the commands end before they can be killed: %v", kills)
		}
		scene, before := scenes[turns[turn%len(turns)]], k.midway
		if scene.play() {
			killed++
			kills[scene.name]++
		}
		midway[scene.name] += k.midway - before
	}
	t.Logf("kills: %v; those that left a partial file or an unfinished switch: %v", kills, midway)
	if k.midway == 0 {
		t.Error("no kill fell within the writing")
	}

	k.claimgrid(0, k.runArgs("out")...)
	k.check(0)
	k.wantFiles("out", k.runs[k.highest])
	k.claimgrid(0, k.runArgs("unbroken")...)
	k.sameResults("out", "unbroken")
	if left := k.unfinished("out"); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

// kill starts a command and, after it has made up to most changes in the watched folders,
// kills it. It reports false if the command ended first, which it must have done without error.
func (k *killer) kill(folder string, watched []string, most int, args ...string) bool {
	k.Helper()
	state := func() (names []string) {
		for _, pattern := range watched {
			found, _ := fs.Glob(os.DirFS(k.path(folder)), path.Join(pattern, "*"))
			names = append(names, found...)
		}
		return names
	}
	last, changes, earlier := state(), 1+k.random.IntN(most), k.unfinished(folder)
	command, stderr := exec.Command("claimgrid", args...), new(bytes.Buffer)
	command.Stderr, command.Env = stderr, append(os.Environ(), "TMPDIR="+k.path("work"))
	if err := command.Start(); err != nil {
		k.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for changes > 0 && len(ended) == 0 {
		if now := state(); !slices.Equal(now, last) {
			last = now
			changes--
		}
	}
	_ = command.Process.Kill()
	if err := <-ended; command.ProcessState.Exited() && err != nil {
		k.Fatalf("%v: %v\n%s", args, err, stderr)
	}
	if left := k.unfinished(folder); left != nil && !slices.Equal(left, earlier) {
		k.midway++
	}
	return !command.ProcessState.Exited()
}

// unfinished returns the signs of work that was cut off in a folder.
func (k *killer) unfinished(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(k.path(folder)), ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, ".partial") || name == "history/switch.json" || name == "history/copied-from-superseded" {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// check fails unless every run is as it was, any new one is whole, the folder reads as
// its newest run, and the cache has all that it had. The run numbered doomed may be gone.
func (k *killer) check(doomed int) {
	k.Helper()
	listed := map[int]bool{}
	for _, run := range k.listRuns("out") {
		name := fmt.Sprint("out@", run.Number)
		listed[run.Number] = true
		if k.runs[run.Number] == nil {
			if run.Number <= k.highest || run.Cells != chatCells+1 || run.Failed > 0 {
				k.Fatalf("after run %d came %+v", k.highest, run)
			}
			k.runs[run.Number], k.highest = k.runFiles(name), run.Number
		}
		k.wantFiles(name, k.runs[run.Number])
	}
	if !listed[doomed] {
		delete(k.runs, doomed)
	}
	if len(listed) != len(k.runs) {
		k.Fatalf("of the runs %v, only %v are left", slices.Sorted(maps.Keys(k.runs)), listed)
	}
	top := k.runFiles("out") // which may also have the cells of an unfinished run
	for name, content := range k.runs[slices.Max(slices.Collect(maps.Keys(listed)))] {
		if top[name] != content {
			k.Fatalf("%s of the newest run is not what the folder gives", name)
		}
	}
	summary := k.summary()
	for _, cell := range summary.Cells {
		if strings.Count(top["cells/"+cell.ID+"/items.jsonl"], "\n") != cell.Items {
			k.Fatalf("%s is not whole", cell.Name())
		}
	}

	export, _ := k.claimgrid(0, "cache", "export", "--cache", k.path("cache"))
	_, export, _ = strings.Cut(export, "\n") // the first line counts the others
	replies := slices.Sorted(strings.Lines(export))
	for _, reply := range k.replies {
		if _, found := slices.BinarySearch(replies, reply); !found {
			k.Fatalf("the cache has lost %s", reply)
		}
	}
	k.replies = replies
}

func (k *killer) killRun() bool {
	// The same cells again, cells of other ids, other versions of the same ids, or calls that were never made.
	change := []string{"seed=1", "system.adaptive.epsilon=0.5", "seed=2", fmt.Sprint("models.chat.max_tokens=", 51+k.random.IntN(1000))}
	watched, most := []string{"history", ".", "prompts"}, 12
	if k.random.IntN(3) == 0 {
		watched, most = []string{"cells", "history/cells"}, 20
	}
	defer k.check(0)
	return k.kill("out", watched, most, k.runArgs("out", "--set", change[k.random.IntN(len(change))])...)
}

func (k *killer) killReport() bool {
	k.claimgrid(0, "report", k.path("out"), "--digits", "2")
	// The list of reports is written at the top just before they are replaced.
	killed := k.kill("out", []string{"."}, 4, "report", k.path("out"), "--digits", "3")
	k.check(0)
	if _, stderr := k.claimgrid(0, "report", k.path("out")); strings.Contains(stderr, "kept as") {
		k.Fatalf("a killed report's files pass for the user's: %s", stderr)
	}
	return killed
}

func (k *killer) killDelete() bool {
	numbers := slices.Sorted(maps.Keys(k.runs))
	if len(numbers) < 3 {
		k.claimgrid(0, k.runArgs("out", "--set", fmt.Sprint("seed=", 3+k.highest))...)
		k.check(0)
		numbers = append(numbers, k.highest)
	}
	doomed := numbers[len(numbers)-1]
	if k.random.IntN(2) == 0 {
		doomed = numbers[k.random.IntN(len(numbers))]
	}
	defer k.check(doomed)
	return k.kill("out", []string{"history", "history/cells", "."}, 8, "runs", k.path("out"), "--delete", fmt.Sprint(doomed))
}

func (k *killer) killBundle() bool {
	// A bundle is made in a temporary folder, so that is watched too.
	if err := errors.Join(os.RemoveAll(k.path("work")), os.Mkdir(k.path("work"), 0o777)); err != nil {
		k.Fatal(err)
	}
	bundle := k.path("work/run.zip")
	killed := k.kill("work", []string{".", "*", "*/*", "*/*/cells"}, 30, "bundle", k.path("out"), "--out", bundle)
	k.check(0)
	if _, err := os.Stat(bundle); err == nil {
		k.claimgrid(0, "replay", bundle, "--data", k.dir, "--out", k.path("work/replayed"))
	}
	return killed
}

func (k *killer) killMigration() bool {
	old := copyFixture(k.T, supersededFixture)
	before, stored := old.files("results"), map[string]map[string]string{}
	runs, err := results.Runs(old.path("results"))
	if err != nil {
		k.Fatal(err)
	}
	for _, run := range runs {
		name := fmt.Sprint("results@", run.Number)
		stored[name] = old.runFiles(name)
	}
	relative, _ := filepath.Rel(k.dir, old.path("results"))
	killed := k.kill(relative, []string{".", "superseded", "superseded/tables"}, 8, "select", old.path("results@2"))
	for range 2 {
		old.wantRuns("results", 1, 2, 3)
		for name, files := range stored {
			old.wantFiles(name, files)
		}
		old.wantContentsKept(before)
		old.claimgrid(2, "runs", old.path("results"), "--delete", "9") // which completes the migration, and deletes nothing
	}
	return killed
}
