//go:build slurm

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/scripted"
)

// newSlurmProject lives in a folder whose name is syntax to a shell and to sbatch.
func newSlurmProject(t *testing.T, items int, table string, chat func(scripted.Request) scripted.Reply) *project {
	if os.Getenv("CLAIMGRID_TEST_SLURM") == "" { // so that no real cluster gets these jobs
		t.Skip("run this under .ci/with-slurm")
	}
	p := newClusterProject(t, items, chat)
	odd := filepath.Join(t.TempDir(), `5%j $(false) 'x";`)
	if err := os.Rename(p.dir, odd); err != nil {
		t.Fatal(err)
	}
	p.dir = odd
	p.write("grid.toml", p.read("grid.toml")+"[slurm]\n"+table)
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		_ = exec.Command("scancel", p.queue("pending,running", "%i")...).Run() // there may be none
		for name, text := range p.files("out/slurm/logs") {
			t.Logf("%s:\n%s", name, text)
		}
	})
	return p
}

func (p *project) slurm(program string, args ...string) string {
	p.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v: %s", program, err, out)
	}
	return string(out)
}

// submit runs the real program, whose path the tasks are given.
func (p *project) submit(want int, more ...string) string {
	p.Helper()
	command, stderr := p.start(p.runArgs("out", append([]string{"--executor", "slurm"}, more...)...)...)
	_ = command.Wait()
	if command.ProcessState.ExitCode() != want {
		p.Fatalf("exit status %d, want %d: %s", command.ProcessState.ExitCode(), want, stderr)
	}
	return stderr.String()
}

// queue returns the project's tasks in the given states, one a line.
func (p *project) queue(states, format string) []string {
	p.Helper()
	files, _ := os.ReadDir(p.path("out/slurm/jobs"))
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".json"))
	}
	return strings.Fields(p.slurm("squeue", "--noheader", "--array", "--states="+states, "--format="+format, "--name="+strings.Join(names, ",")))
}

// await asks until something holds, since Slurm announces nothing.
func (p *project) await(what string, holds func() bool) {
	p.Helper()
	tick, deadline := time.Tick(200*time.Millisecond), time.After(time.Minute)
	for !holds() {
		select {
		case <-tick:
		case <-deadline:
			p.Fatalf("waited in vain for %s:\n%s", what, p.slurm("squeue", "--array"))
		}
	}
}

func (p *project) drain() {
	p.Helper()
	p.await("an empty queue", func() bool { return len(p.queue("pending,running,completing", "%i")) == 0 })
}

func TestSlurmRunWithAKilledTaskEqualsALocalRun(t *testing.T) {
	const key, items, concurrency = "sk-test-0123456789abcdefghij", 20, 4
	t.Setenv("CHAT_KEY", key)
	var asked, stuck atomic.Int64
	var killed atomic.Bool
	p := newSlurmProject(t, items, "partition = 'main'\ntime = '10'\nmemory = '300M'\ngpus = 1\ntasks = 5", func(request scripted.Request) scripted.Reply {
		reply := shorten(request)
		if request.Header.Get("Authorization") != "Bearer "+key {
			reply.Status = 401
		} else if request.Model == "slow" && asked.Add(1) > items/2 && !killed.Load() {
			stuck.Add(1)
			reply.Delay = time.Hour
		}
		return reply
	})
	p.write("grid.toml", strings.Replace(p.read("grid.toml"), "[models.chat]", "[models.chat]\napi_key_env = 'CHAT_KEY'", 1)+`
[models.slow]
from     = "chat"
model    = "slow"
identity = "slow-weights"

[[system]]
name   = "slow"
method = "zero-shot"
model  = "slow"
`)
	first := p.submit(0)
	contains(t, first, "cells: 5 tasks submitted as jobs ", "merge: 1 task submitted")
	if strings.Contains(first, "prepare") {
		t.Errorf("no step calls a model, and yet: %s", first)
	}
	asks := strings.Join(p.queue("all", "%j,%P,%l,%m,%b"), "\n")
	for _, want := range []string{`-cells-\w+,main,10:00,300M,gres.gpu:1`, `-merge-\w+,main,10:00,300M,N/A`} {
		if !regexp.MustCompile(want).MatchString(asks) {
			t.Errorf("no job is like %s:\n%s", want, asks)
		}
	}

	p.await("the slow tasks to be alone", func() bool {
		return stuck.Load() > 0 && len(p.queue("pending", "%i")) == 1 && len(p.queue("running,completing", "%i")) == 2
	})
	victims := p.queue("running", "%i")
	if again := p.submit(0); strings.Contains(again, "submitted as") || !strings.Contains(again, "still queued or running") {
		t.Errorf("while tasks ran, the command said: %s", again)
	}
	contains(t, p.submit(2, "--limit", "1"), "has jobs in the queue from another config")
	script := p.slurm("scontrol", "write", "batch_script", victims[0], "-")
	p.slurm("scancel", append([]string{"--full", "--signal=KILL"}, victims...)...)
	p.drain()
	killed.Store(true)

	logs := ""
	for name, text := range p.files("out/slurm") {
		logs += text
		if strings.Contains(text+script, key) {
			t.Errorf("the key is in %s, or in the script", name)
		}
	}
	contains(t, logs, "missing: shard", `"deu dev: slow"`)
	again := p.submit(0)
	contains(t, again, "cells: 3 of 5 tasks finished; 2 tasks submitted", "merge: 1 task submitted")
	p.drain()
	// A victim may also have had calls to the other chat model in flight.
	if repeats, inFlight := p.repeats(), 2*concurrency*len(victims); repeats > inFlight {
		t.Errorf("%d calls were repeated, but the kill found at most %d in flight", repeats, inFlight)
	}
	contains(t, p.submit(0), "nothing was submitted")
	p.equalsALocalRun()
}

func TestSlurmEmbedsOnceAndKeepsToTheBudget(t *testing.T) {
	p := newSlurmProject(t, 200, "tasks = 2\nparallel = 1", shorten)
	flags := []string{"--only", "dataset=deu", "--set", "models.embedder.input_price=5000"}
	p.submit(0, append(flags, "--budget", "40")...)
	p.drain()
	if spent := p.spent(); spent < 20 || spent > 40 {
		t.Errorf("spent %v of a budget of 40", spent)
	}
	embedded := slices.ContainsFunc(p.server.Requests(), func(r scripted.Request) bool { return len(r.Texts) > 0 })
	if !embedded || p.repeats() > 0 {
		t.Errorf("embedded: %t, and %d calls were repeated", embedded, p.repeats())
	}

	contains(t, p.submit(0, flags...), "cells: 2 tasks submitted")
	p.drain()
	contains(t, p.submit(0, flags...), "nothing was submitted")
	if p.repeats() > 0 {
		t.Errorf("%d calls were repeated", p.repeats())
	}
}

func TestSlurmPreparesOnceBeforeTheCells(t *testing.T) {
	const items = 5
	var down atomic.Bool
	p := newSlurmProject(t, items, "tasks = 2\nmemory = '300M'", func(request scripted.Request) scripted.Reply {
		switch {
		case request.Model == "flagger":
			return scripted.Reply{Text: `{"mismatch": false, "needs_media": false, "unsupported": false}`}
		case down.Load():
			return scripted.Reply{Status: 500}
		}
		return shorten(request)
	})
	p.write("grid.toml", p.read("grid.toml")+"\n[models.flagger]\nfrom = 'chat'\nmodel = 'flagger'\nidentity = 'flagger-weights'\n")
	flags := []string{
		"--only", "dataset=clean", "--only", "system=copy,zero-shot", "--set", "models.chat.retries=0",
		"--set", `dataset.clean.prepare=[{method="flag", model="flagger"}]`,
	}
	down.Store(true)
	contains(t, p.submit(0, flags...), "prepare: 1 task submitted", "cells: 2 tasks submitted")
	p.drain()
	down.Store(false)
	again := p.submit(0, flags...)
	contains(t, again, "1 task submitted")
	if strings.Contains(again, "prepare") {
		t.Errorf("the preparation was submitted again: %s", again)
	}
	p.drain()
	contains(t, p.submit(0, flags...), "nothing was submitted")

	var asked []string
	for _, request := range p.server.Requests() {
		asked = append(asked, request.Model)
	}
	if want := slices.Repeat([]string{"flagger"}, items); !slices.Equal(asked[:items], want) || slices.Contains(asked[items:], "flagger") {
		t.Errorf("the models were asked in the file %q", asked)
	}
}

func TestSlurmGrantsNoBudgetWhileJobsLast(t *testing.T) {
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	p := newSlurmProject(t, 200, "tasks = 2\nmemory = '300M'", func(request scripted.Request) scripted.Reply {
		if request.Model == "slow" {
			<-released
		}
		return shorten(request)
	})
	defer release()
	p.write("grid.toml", p.read("grid.toml")+"\n[models.slow]\nfrom = 'chat'\nmodel = 'slow'\nidentity = 'slow-weights'\n"+
		"[[system]]\nname = 'slow'\nmethod = 'zero-shot'\nmodel = 'slow'\n")
	flags := []string{"--only", "dataset=deu", "--only", "system=slow,zero-shot", "--budget", "20"}
	p.submit(0, flags...)
	p.await("one task to have spent its part", func() bool { return len(p.queue("pending,running,completing", "%i")) == 2 })
	again := p.submit(0, flags...)
	contains(t, again, "cells: 1 task still queued or running", "nothing is submitted until")
	if strings.Contains(again, "submitted as") {
		t.Errorf("while a task ran, the command said: %s", again)
	}
	release()
	p.drain()
	if spent := p.spent(); spent == 0 || spent > 20 {
		t.Errorf("spent %v of a budget of 20", spent)
	}
}

// A meter is a model that bills each request as it arrives, and answers none once it has had a given number.
type meter struct {
	requests, answers atomic.Int64
}

// callPrice is what a meter bills, at the grid's prices.
const callPrice = (100*1000 + 50*2000) / 1e6

func (m *meter) chat(request scripted.Request) scripted.Reply {
	reply := shorten(request)
	reply.InputTokens, reply.OutputTokens = 100, 50
	if m.requests.Add(1) > m.answers.Load() {
		reply.Delay = time.Hour
	}
	return reply
}

func (m *meter) billed() float64 { return float64(m.requests.Load()) * callPrice }

func TestSlurmGrantsABudgetOnce(t *testing.T) {
	m := new(meter)
	m.answers.Store(1000)
	p := newSlurmProject(t, 200, "tasks = 2\nmemory = '300M'", m.chat)
	submit := func(budget string) string {
		defer p.drain()
		return p.submit(0, "--only", "dataset=deu", "--only", "system=fixed", "--budget", budget)
	}
	submit("20")
	first := m.billed()
	contains(t, submit("20"), "of the budget of 20", "raise --budget")
	if first < 10 || m.billed() > 20 {
		t.Errorf("a budget of 20 was billed %v, and %v after submitting again", first, m.billed())
	}
	submit("40")
	if m.billed() <= 20 || m.billed() > 40 {
		t.Errorf("raised to 40, the budget was billed %v", m.billed())
	}

	files, _ := filepath.Glob(p.path("out/slurm/jobs/claimgrid-cells-*"))
	t.Setenv("SLURM_ARRAY_TASK_ID", "0")
	_, refusal := p.claimgrid(2, "slurm-task", files[0]) // the file alone grants nothing
	contains(t, refusal, "needs a grant")
	for range 2 { // as when Slurm starts a task again
		p.claimgrid(3, "slurm-task", "--trust", files[0])
	}
	if m.billed() > 40 {
		t.Errorf("after restarts, a budget of 40 was billed %v", m.billed())
	}
}

func TestSlurmCountsWhatAKilledTaskSpent(t *testing.T) {
	const answered, concurrency = 12, 4
	m := new(meter)
	m.answers.Store(answered)
	p := newSlurmProject(t, 200, "tasks = 1\nmemory = '300M'", m.chat)
	flags := []string{"--only", "dataset=deu", "--only", "system=zero-shot", "--budget", "20"}
	p.submit(0, flags...)
	p.await("calls in flight", func() bool { return m.requests.Load() == answered+concurrency })
	p.slurm("scancel", append([]string{"--full", "--signal=KILL"}, p.queue("running", "%i")...)...)
	p.drain()

	before := m.billed()
	m.answers.Store(1000)
	p.submit(0, flags...)
	p.drain()
	if m.billed() == before || m.billed() > 20 {
		t.Errorf("a budget of 20 was billed %v before the kill, and %v in all", before, m.billed())
	}
}

func TestSlurmRefusalIsPassedOn(t *testing.T) {
	p := newSlurmProject(t, 2, "partition = 'nowhere'", shorten)
	contains(t, p.submit(1), "sbatch failed", "nowhere")
}
