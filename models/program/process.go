package program

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/claimgrid/claimgrid/internal/tail"
	"github.com/claimgrid/claimgrid/settings"
)

// longestReply bounds one line of output, in bytes.
const longestReply = 16 << 20

// A process is one start of a program. Neither writing to it nor reading from it ever blocks the caller.
type process struct {
	kill   func() // ends it and all that it has started
	killed atomic.Bool

	output    *os.File
	lines     chan []byte // those that are not blank; closed at the end of the output
	outputErr error       // may be read after that

	exited chan struct{} // the next two fields may be read once this is closed
	state  *os.ProcessState
	stderr tail.Buffer

	mu        sync.Mutex
	changed   *sync.Cond
	input     []byte // yet to be written
	writing   bool
	inputEnds bool
}

// startProcess starts a program. If claimgrid is killed, the folder scratch is removed where that can be done.
func startProcess(source settings.Source, scratch string) (*process, error) {
	p := &process{lines: make(chan []byte, 2*Width), exited: make(chan struct{})}
	p.changed = sync.NewCond(&p.mu)
	cmd := exec.Command(source.Program.Command[0], source.Program.Command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = source.Path, &p.stderr, timeToFail
	cmd.Env = append(cmd.Environ(), variables(source)...)
	output, childOutput, err := os.Pipe() // that of StdoutPipe would be closed before it has been read to the end
	if err != nil {
		return nil, err
	}
	defer childOutput.Close()
	p.output, cmd.Stdout = output, childOutput
	input, err := cmd.StdinPipe()
	var killGroup func()
	if err == nil {
		killGroup, err = startGroup(cmd, scratch)
	}
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	killGroup = sync.OnceFunc(killGroup)
	p.kill = func() {
		p.killed.Store(!p.hasExited() || p.killed.Load())
		killGroup()
		_ = cmd.Process.Kill() // it may have left the group
	}
	go p.writeInput(input)
	go p.readOutput()
	go func() {
		_ = cmd.Wait() // the state says how it went
		p.state = cmd.ProcessState
		killGroup()
		close(p.exited)
	}()
	return p, nil
}

// variables returns what a program gets beside claimgrid's own environment.
func variables(source settings.Source) []string {
	// Python would otherwise take its finished replies with it when it is killed, and use the locale's encoding.
	added := []string{fmt.Sprint("CLAIMGRID_PROTOCOL=", protocol), "PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8"}
	// It knows a compiled module by its source's size and second, so a further edit in that second would run the old code.
	if time.Since(source.Edited).Abs() < 2*time.Second {
		added = append(added, "PYTHONDONTWRITEBYTECODE=1")
	}
	return added
}

func (p *process) write(lines []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.input = append(p.input, lines...)
	p.changed.Signal()
}

// closeInput ends the input after what has been written so far.
func (p *process) closeInput() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inputEnds = true
	p.changed.Signal()
}

// tookAllInput reports whether the process has read what it was sent, but for what the pipe holds.
func (p *process) tookAllInput() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.input) == 0 && !p.writing
}

func (p *process) writeInput(to io.WriteCloser) {
	defer to.Close()
	for {
		p.mu.Lock()
		p.writing = false
		for len(p.input) == 0 && !p.inputEnds {
			p.changed.Wait()
		}
		lines := p.input
		p.input, p.writing = nil, true
		p.mu.Unlock()
		if _, err := to.Write(lines); err != nil || len(lines) == 0 { // a failure shows as requests without replies
			return
		}
	}
}

func (p *process) readOutput() {
	defer close(p.lines)
	defer p.closeOutput()
	lines := bufio.NewScanner(p.output)
	lines.Buffer(make([]byte, 64<<10), longestReply)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) > 0 {
			p.lines <- bytes.Clone(line)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.outputErr = fmt.Errorf("wrote a line of more than %d MiB, which is the limit for a reply", longestReply>>20)
	}
}

func (p *process) closeOutput() { _ = p.output.Close() }

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// wait returns when the process has ended, and kills it if that takes too long. It has failed if it ended badly by itself.
func (p *process) wait(limit time.Duration) (status string, failed bool) {
	defer time.AfterFunc(limit, p.kill).Stop()
	<-p.exited
	if p.killed.Load() {
		return "it closed its output", false
	}
	return p.state.String(), !p.state.Success()
}
