//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/results"
)

// start runs claimgrid as a process of its own.
func (p *project) start(args ...string) (*exec.Cmd, *bytes.Buffer) {
	p.Helper()
	command, stderr := exec.Command("claimgrid", args...), new(bytes.Buffer)
	command.Stderr = stderr
	if err := command.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = command.Process.Kill() })
	return command, stderr
}

// wholeCells checks that every cell in a results folder has all its items.
func (p *project) wholeCells(out string, items int) {
	p.Helper()
	entries, _ := os.ReadDir(p.path(out + "/cells"))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		n := 0
		for _, err := range results.Items[results.Item](p.path(out), entry.Name()) {
			n++
			if err != nil {
				p.Fatal(err)
			}
		}
		if n != items {
			p.Errorf("cell %s has %d of %d items", entry.Name(), n, items)
		}
	}
}

func TestKilledTwentyTimesEndsAsAnUnbrokenRun(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const items, kills, concurrency = 100, 20, 4
	var untilKill atomic.Int64
	due := make(chan struct{}, 1)
	p := newProject(t, items, func(request scripted.Request) scripted.Reply {
		if untilKill.Add(-1) == 0 {
			due <- struct{}{}
		}
		reply := shorten(request)
		reply.Delay = 5 * time.Millisecond
		return reply
	})

	random := rand.New(rand.NewPCG(4, 20))
	for kill := range kills {
		// Most kills fall among the calls; the rest fall while the process starts.
		early := kill%5 == 0
		if !early {
			untilKill.Store(1 + random.Int64N(12))
		}
		command, stderr := p.start(p.runArgs("out")...)
		delay := time.Duration(random.IntN(60)) * time.Millisecond
		if !early {
			select {
			case <-due:
			case <-time.After(time.Minute):
				t.Fatalf("run %d made too few calls to be killed: %s", kill, stderr)
			}
			delay = time.Duration(random.IntN(8000)) * time.Microsecond
		}
		time.AfterFunc(delay, func() { _ = command.Process.Kill() })
		_ = command.Wait()
		p.wholeCells("out", items)
	}
	p.claimgrid(0, p.runArgs("out")...)
	repeated := p.chats() - distinctChats(p)
	t.Logf("%d calls were repeated", repeated)
	if repeated > kills*concurrency {
		t.Errorf("%d calls were repeated, but %d kills found at most %d in flight", repeated, kills, kills*concurrency)
	}

	p.claimgrid(0, p.runArgs("unbroken", "--cache", p.path("fresh"))...)
	p.sameResults("out", "unbroken")
}

// interrupted starts a run of ten items, lets five be answered, and sends signals with four more in
// flight. It returns once the run has said that it waits. The four are answered when release is called.
func interrupted(t *testing.T, signals ...os.Signal) (p *project, command *exec.Cmd, release func()) {
	p, command, stderr, release := busy(t, "claimgrid")
	for _, sent := range signals {
		if err := command.Process.Signal(sent); err != nil {
			t.Fatal(err)
		}
	}
	said, _ := bufio.NewReader(stderr).ReadString('\n')
	contains(t, said, "waiting for 4 calls in flight", "A second Ctrl-C leaves at once")
	return p, command, release
}

// busy starts that run with the given words, and returns when the four calls are in flight.
func busy(t *testing.T, words ...string) (p *project, command *exec.Cmd, stderr io.ReadCloser, release func()) {
	var calls atomic.Int64
	allBusy, released := make(chan struct{}), make(chan struct{})
	p = newProject(t, 10, func(request scripted.Request) scripted.Reply {
		n := calls.Add(1)
		if n == 5+4 {
			close(allBusy)
		}
		if n > 5 {
			<-released
		}
		return shorten(request)
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	args := p.runArgs("out", "--only", "zero-shot")
	command = exec.CommandContext(t.Context(), words[0], append(words[1:], args...)...)
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	<-allBusy

	_, refusal := p.claimgrid(2, args...)
	contains(t, refusal, "another run is writing to")
	return p, command, stderr, release
}

// wantStored checks that an interrupted run ends by itself, and has stored the calls that were in flight.
func (p *project) wantStored(command *exec.Cmd) {
	p.Helper()
	_ = command.Wait()
	if status := command.ProcessState.ExitCode(); status != 1 {
		p.Errorf("it ended with %v", command.ProcessState)
	}
	_, resumed := p.claimgrid(0, p.runArgs("out", "--only", "zero-shot")...)
	contains(p, resumed, "1 calls made, 9 from the cache")
}

func TestAnInterruptOutlivesTheReaderOfItsOutput(t *testing.T) {
	t.Parallel()
	p, command, stderr, release := busy(t, "claimgrid")
	_ = stderr.Close()
	_ = command.Process.Signal(os.Interrupt)
	time.AfterFunc(time.Second, release) // well after it has said that it waits
	p.wantStored(command)
}

func TestAHangupOrASignalThatComesTwiceLosesNoCall(t *testing.T) {
	t.Parallel()
	// Two of a kind might reach the process as one.
	for _, signals := range [][]os.Signal{{syscall.SIGHUP}, {syscall.SIGTERM, os.Interrupt}} {
		if signal.Ignored(signals[0]) { // the tests run under nohup
			continue
		}
		p, command, release := interrupted(t, signals...)
		release()
		p.wantStored(command)
	}
}

func TestAHangupStaysIgnoredUnderNohup(t *testing.T) {
	t.Parallel()
	_, command, _, release := busy(t, "nohup", "claimgrid")
	_ = command.Process.Signal(syscall.SIGHUP)
	release()
	if err := command.Wait(); err != nil {
		t.Error(err)
	}
}

func TestInterruptWaitsForTheCallsInFlightAndStoresThem(t *testing.T) {
	t.Parallel()
	p, command, release := interrupted(t, os.Interrupt)
	time.AfterFunc(time.Second, release) // well after work that is not paid for is given up
	_ = command.Wait()
	if status := command.ProcessState.ExitCode(); status != 1 {
		t.Errorf("exit status %d", status)
	}
	if left, _ := os.ReadDir(p.path("out/cells")); len(left) > 0 {
		t.Errorf("an unfinished cell was left: %v", left)
	}
	_, resumed := p.claimgrid(0, p.runArgs("out", "--only", "zero-shot")...)
	contains(t, resumed, "1 calls made, 9 from the cache")
	if p.chats() != 10 {
		t.Errorf("%d requests for 10 prompts", p.chats())
	}
}

func TestASecondInterruptLeavesAtOnce(t *testing.T) {
	t.Parallel()
	p, command, release := interrupted(t, os.Interrupt)
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait()
	if status := command.ProcessState.ExitCode(); status != 130 {
		t.Errorf("exit status %d", status)
	}
	release()
	_, resumed := p.claimgrid(0, p.runArgs("out", "--only", "zero-shot")...)
	contains(t, resumed, "5 calls made, 5 from the cache")
}

// A limit on the size of files makes writes fail as a full disk does.
func TestFullDiskLeavesNoPartOfAFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, 400, shorten)
	args := p.runArgs("out", "--only", "copy")
	p.claimgrid(0, append(args, "--limit", "3")...)
	before := p.files("out")

	limited := exec.Command("sh", append([]string{"-c", `trap "" XFSZ; ulimit -f 16; exec claimgrid "$@"`, "sh"}, args...)...)
	output, _ := limited.CombinedOutput()
	if status := limited.ProcessState.ExitCode(); status != 1 {
		t.Fatalf("exit status %d: %s", status, output)
	}
	contains(t, string(output), "items.jsonl: file too large")
	after := p.files("out")
	for name, content := range after {
		if before[name] != content {
			t.Errorf("%s was changed or added", name)
		}
	}
	if len(after) != len(before) {
		t.Errorf("%d files became %d", len(before), len(after))
	}
}
