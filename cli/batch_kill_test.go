//go:build unix

package cli_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"
)

func TestFiftyKillsOfBatchRunsBillNoRowTwice(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	random := rand.New(rand.NewPCG(19, 50))
	p, service := newBatchProject(t, 12, shorten, batchConduct{failing: 0.15, expiring: 0.3})
	chats := runDirectly(p, service, 0)
	during := map[string]int{}
	for kills := 0; kills < 50; {
		if err := os.RemoveAll(p.path("cache")); err != nil {
			t.Fatal(err)
		}
		service.change(func() { service.billed = map[string]int{} })
		for kills < 50 && killBatchRun(p, service, random, during) {
			kills++
		}
		p.claimgrid(0, p.runArgs("out", "--batch")...)
		p.sameResults("out", "direct")
		if billed := onlyChats(service.bills()); !slices.Equal(billed, chats) {
			t.Fatalf("%d chats were billed, and the direct run had %d", len(billed), len(chats))
		}
	}
	t.Logf("%d jobs; kills by request: %v", len(service.jobs), during)
}

// killBatchRun kills a command at one of its first requests: before the server has acted on it, before the reply
// has arrived, or some milliseconds later. It reports false if the command ended first.
func killBatchRun(p *project, service *batchServer, random *rand.Rand, during map[string]int) bool {
	p.Helper()
	command, stderr := exec.Command("claimgrid", p.runArgs("out", "--batch")...), new(bytes.Buffer)
	command.Stderr = stderr
	left, when, delay := 1+random.IntN(12), random.IntN(3), time.Duration(random.IntN(20_000))*time.Microsecond
	service.change(func() {
		if err := command.Start(); err != nil {
			p.Fatal(err)
		}
		kill := func() { _ = command.Process.Kill() }
		service.around = func(r *http.Request, serve func()) {
			left--
			switch {
			case left != 0:
				serve()
				return
			case when == 0:
				kill()
				during["before "+r.Method]++
				panic(http.ErrAbortHandler)
			case when == 1:
				serve()
				kill()
			default:
				serve()
				time.AfterFunc(delay, kill)
			}
			during["after "+r.Pattern]++
		}
	})
	err := command.Wait()
	service.change(func() { service.around = nil })
	if command.ProcessState.Exited() && err != nil {
		p.Fatalf("%v\n%s", err, stderr)
	}
	ageRecords(p)
	return !command.ProcessState.Exited()
}

// ageRecords spares the next command its wait for a job that was asked for a moment ago, and that may not exist.
func ageRecords(p *project) {
	names, _ := fs.Glob(os.DirFS(p.dir), "cache/batches/*/*.json")
	for _, name := range names {
		p.write(name, regexp.MustCompile(`"asked":"\d{4}`).ReplaceAllString(p.read(name), `"asked":"2000`))
	}
}
