//go:build unix

package cli_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// extras give a summary all that a merge has to carry beside the cells.
const extras = `
[[dataset]]
name    = "clean"
from    = "deu"
prepare = [{ method = "tidy" }]

[report]
digits = 2

[[published]]
source  = "An invented paper"
split   = "dev"
metric  = "METEOR"
columns = [{ system = "zero-shot" }, { system = "fixed", k = 2 }]
rows    = [{ dataset = "deu", values = [0.25, 0.5] }]
`

// neverTwice answers a request differently each time, as a real server may.
func neverTwice(request scripted.Request) scripted.Reply {
	reply := shorten(request)
	reply.Text, reply.Delay = strings.Replace(reply.Text, `"}`, strings.Repeat(" Die", request.Attempt-1)+`"}`, 1), 2*time.Millisecond
	return reply
}

func (p *project) shard(want, i, n int, more ...string) string {
	p.Helper()
	name := fmt.Sprint("shard", i)
	p.claimgrid(want, p.runArgs(name, append([]string{"--shard", fmt.Sprint(i, "/", n)}, more...)...)...)
	return p.path(name)
}

// startShards runs every shard at once, each as a process, and returns their folders.
func (p *project) startShards(n int, more ...string) (dirs []string) {
	p.Helper()
	var commands []*exec.Cmd
	for i := 1; i <= n; i++ {
		name := fmt.Sprint("shard", i)
		command, _ := p.start(p.runArgs(name, append([]string{"--shard", fmt.Sprint(i, "/", n)}, more...)...)...)
		commands, dirs = append(commands, command), append(dirs, p.path(name))
	}
	for _, command := range commands {
		if err := command.Wait(); err != nil {
			p.Fatalf("%v: %s", err, command.Stderr)
		}
	}
	return dirs
}

func (p *project) mergeShards(want int, dirs ...string) (stderr string) {
	p.Helper()
	_, stderr = p.claimgrid(want, append([]string{"merge", "--out", p.path("out"), "--cache", p.path("joined")}, dirs...)...)
	return stderr
}

// equalsALocalRun compares the folder "out" with a run that has a cache of its own, and replays it.
func (p *project) equalsALocalRun() {
	p.Helper()
	p.claimgrid(0, "bundle", p.path("out"), "--out", p.path("run.zip"), "--with-data")
	p.claimgrid(0, "replay", p.path("run.zip"), "--out", p.path("replayed"))

	server := scripted.New(p.T, shorten)
	p.write("grid.toml", strings.ReplaceAll(p.read("grid.toml"), p.server.URL, server.URL))
	p.claimgrid(0, p.runArgs("local", "--cache", p.path("fresh"))...)
	p.sameResults("out", "local")
	local, err := results.ReadSummary(p.path("local"))
	if err != nil {
		p.Fatal(err)
	}
	merged := p.summary()
	for _, s := range []*results.Summary{local, merged} {
		s.Models, s.Provenance.Finished, s.Provenance.Seconds = nil, "", 0
		slices.Sort(s.Warnings)
	}
	if !reflect.DeepEqual(local, merged) || len(merged.Published) == 0 || len(merged.Prepared) == 0 || merged.Report == nil {
		p.Errorf("merged: %+v\nlocal:  %+v", merged, local)
	}
	if !maps.Equal(p.files("out/prepared"), p.files("local/prepared")) {
		p.Error("the records of the prepared splits differ")
	}
}

// newClusterProject has two datasets with the same rows, so that shards ask for the same replies.
func newClusterProject(t *testing.T, items int, chat func(scripted.Request) scripted.Reply) *project {
	p := newProject(t, items, chat)
	p.write("grid.toml", strings.NewReplacer(
		"[models.chat]", "[models.chat]\nidentity = \"chat-weights\"",
		"[models.embedder]", "[models.embedder]\nidentity = \"embedder-weights\"",
	).Replace(p.read("grid.toml"))+extras)
	return p
}

// repeats returns how many chats and texts the server had more than once.
func (p *project) repeats() int {
	var texts []string
	for _, request := range p.server.Requests() {
		texts = append(texts, request.Texts...)
	}
	slices.Sort(texts)
	return p.chats() - distinctChats(p) + len(texts) - len(slices.Compact(texts))
}

func TestShardsPayOnceAndMergeToALocalRun(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"one host", "shared"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			p := newClusterProject(t, 10, neverTwice)
			if form == "shared" {
				p.claimgrid(0, "cache", "share", "--cache", p.path("cache"))
			}
			dirs := p.startShards(3)
			if n := p.repeats(); n > 0 {
				t.Errorf("%d calls were paid for twice", n)
			}
			slices.Reverse(dirs)
			contains(t, p.mergeShards(0, dirs...), fmt.Sprintf("model chat: %d calls made", p.chats()))
			p.equalsALocalRun()
		})
	}
}

func TestShardsWithCachesOfTheirOwnAndNoCells(t *testing.T) {
	t.Parallel()
	p := newClusterProject(t, 3, shorten)
	var dirs []string
	for i := 1; i <= 11; i++ {
		dirs = append(dirs, p.shard(0, i, 11, "--cache", p.path(fmt.Sprint("cache", i%2))))
	}
	p.mergeShards(0, dirs...)
	p.equalsALocalRun()
}

func TestShardsAreDisjointInAnyFileOrder(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2, shorten)
	assignment := func() map[string]int {
		shardOf := map[string]int{}
		for i := 1; i <= 2; i++ {
			summary, err := results.ReadSummary(p.shard(0, i, 2))
			if err != nil {
				t.Fatal(err)
			}
			for _, cell := range summary.Cells {
				shardOf[cell.ID] += i
			}
		}
		return shardOf
	}
	first := assignment()
	tables := strings.Split(strings.Replace(p.read("grid.toml"), "[1, 2]", "[2, 1]", 1), "[[system]]")
	slices.Reverse(tables[1:])
	p.write("grid.toml", strings.Join(tables, "[[system]]"))
	if got := slices.Sorted(maps.Values(first)); !slices.Equal(got, []int{1, 1, 1, 2, 2}) || !maps.Equal(first, assignment()) {
		t.Errorf("the cells went to %v, or to other shards in another order", first)
	}
}

func TestMergeRefuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2, shorten)
	first := p.shard(0, 1, 2)
	refused := func(want string, dirs ...string) {
		t.Helper()
		contains(t, p.mergeShards(2, dirs...), want)
		if _, err := os.Stat(p.path("out")); err == nil {
			t.Fatal("a refused merge made its folder")
		}
	}
	refused(`missing: shard 2/2, with 2 cells: "deu dev: copy", "deu dev: fixed k=`, first)
	refused("no run has finished in "+p.path("shard2"), first, p.path("shard2"))
	refused("are both shard 1 of 2", first, first)
	refused("the number of shards is 2 in one and 3", first, p.shard(0, 2, 3))
	for want, flags := range map[string][]string{
		"the --limit is 0 in one and 1":                      {"--limit", "1"},
		"the seed is 1 in one and 2":                         {"--set", "seed=2"},
		`the cell "deu dev: zero-shot" different settings`:   {"--set", "models.chat.temperature=1"},
		"different data, metrics, prices or model addresses": {"--set", `metrics=["ROUGE-1"]`},
		"has 1 cell more":                                    {"--set", "system.fixed.grid.k=[1,2,3]"},
		"different --only":                                   {"--only", "copy"},
	} {
		refused(want, first, p.shard(0, 2, 2, flags...))
	}
	p.write("dev.csv", posts("anders", 2))
	refused("the data file dev.csv differs", first, p.shard(0, 2, 2))
	p.write("dev.csv", posts("neu", 2))

	second := p.shard(0, 2, 2, "--set", "models.chat.concurrency=1")
	for name := range p.files("shard2/cells") {
		if strings.HasSuffix(name, "items.jsonl") {
			p.write("shard2/cells/"+name, "{}\n")
		}
	}
	refused("has 1 of 2 items", first, second)

	p.claimgrid(0, p.runArgs("whole")...)
	refused("holds a whole run", first, p.path("whole"))
	for want, args := range map[string][]string{
		"--out names the shard": {"merge", first, second, "--out", first},
		"holds shard 1 of 2":    p.runArgs("shard1", "--shard", "2/2"),
		"holds a whole run":     p.runArgs("whole", "--shard", "2/2"),
		"I from 1 to N":         p.runArgs("other", "--shard", "0/2"),
		"leave out --shard":     p.runArgs("other", "--shard", "1/2", "--executor", "slurm"),
		`did you mean "slurm"`:  p.runArgs("other", "--executor", "slrum"),
	} {
		_, stderr := p.claimgrid(2, args...)
		contains(t, stderr, want)
	}
}

func TestMergeKeepsCellsOutsideOnly(t *testing.T) {
	t.Parallel()
	p := newClusterProject(t, 3, shorten)
	p.claimgrid(0, p.runArgs("out", "--only", "system=copy,zero-shot,adaptive")...)
	p.mergeShards(0, p.shard(0, 1, 2, "--only", "fixed"), p.shard(0, 2, 2, "--only", "fixed"))
	p.claimgrid(0, p.runArgs("local")...)
	p.sameResults("out", "local")
}

// Each shard may leave unspent the worst case of one call, which is under 2 here.
func TestShardsShareOneBudget(t *testing.T) {
	t.Parallel()
	p := newProject(t, 100, shorten)
	p.mergeShards(3, p.shard(3, 1, 3, "--budget", "20"), p.shard(3, 2, 3, "--budget", "20"), p.shard(3, 3, 3, "--budget", "20"))
	if spent := p.spent(); spent < 20-3*2 || spent > 20 {
		t.Errorf("spent %v of a budget of 20", spent)
	}
}

func (p *project) spent() (cost float64) {
	for _, use := range p.summary().Models {
		cost += use.Spent.Cost
	}
	return cost
}

func TestShardsShareARateLimit(t *testing.T) {
	t.Parallel()
	const shards, items, perSecond = 2, 21, 40
	var mu sync.Mutex
	var arrivals []time.Time
	p := newProject(t, items, func(request scripted.Request) scripted.Reply {
		mu.Lock()
		defer mu.Unlock()
		arrivals = append(arrivals, time.Now())
		return shorten(request)
	})
	began := time.Now()
	p.startShards(shards, "--only", "fixed", "--set", fmt.Sprint("models.chat.requests_per_minute=", 60*perSecond))
	// A slow machine can only make this longer.
	if least := time.Second * shards * (items - 1) / perSecond; len(arrivals) != shards*items || arrivals[len(arrivals)-1].Sub(began) < least {
		t.Errorf("%d requests came within %v, want at least %v", len(arrivals), arrivals[len(arrivals)-1].Sub(began), least)
	}
}
