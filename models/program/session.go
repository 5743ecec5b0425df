package program

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/printable"
	"github.com/claimgrid/claimgrid/models/endpoint"
)

// timeToFail is how long a process lives on after it has broken the protocol, in which it may say why.
const timeToFail = 300 * time.Millisecond

// A session is the protocol's state for one process.
type session struct {
	name    string // of the program
	process *process
	ticker  *time.Ticker

	sent    int
	used    map[string]bool        // the items' ids that have been sent as they are
	waiting map[string]waitingCall // by the id that was sent

	started, lastSent time.Time
	lastHeard         time.Time // or when the process last had nothing to do
	inputClosed       bool

	fault     error          // the first
	abandoned bool           // the fault is not the program's
	held      []*call        // answered after the fault
	awaitedBy []chan<- error // told when the process has ended
}

type waitingCall struct {
	*call
	number int // in the order sent
}

// startSession starts a process, and sends it its first line.
func (w *worker) startSession() (*session, error) {
	p := w.program
	if p.host.ctx.Err() != nil {
		return nil, w.stopped()
	}
	if p.source.Path == "" {
		return nil, fault.Inputf("the program %s is not at hand", p.name)
	}
	firstLine, scratch := maps.Clone(w.firstLine), ""
	for name, file := range w.files {
		path, err := p.host.path(file)
		if err != nil {
			return nil, fault.Fatal(fmt.Errorf("writing the %s file of the program %s: %w", name, p.name, err))
		}
		firstLine[name], scratch = path, filepath.Dir(path)
	}
	// Otherwise the answers of the new code would be stored as those of the old.
	current, err := p.source.Program.Source(p.source.Path)
	if err != nil || current.SHA256 != p.source.SHA256 {
		return nil, fault.Inputf("the files of the program %s have changed since this command began: start it again. "+
			"If the program itself writes to a file that its command names, name that one in params", p.name)
	}
	process, err := startProcess(current, scratch)
	if err != nil {
		return nil, fault.Inputf(`the program %s can't be started in %s: %w. No shell reads the key "command": `+
			`it lists the interpreter and each argument, as in ["python3", "mine.py"]`, p.name, p.source.Path, err)
	}
	line, _ := json.Marshal(firstLine) // workerFor has done so too
	process.write(append(line, '\n'))
	return &session{
		name: p.name, process: process, ticker: time.NewTicker(tick), started: time.Now(),
		used: map[string]bool{}, waiting: map[string]waitingCall{},
	}, nil
}

func (s *session) send(calls []*call) {
	s.lastSent = time.Now()
	if len(s.waiting) == 0 {
		s.lastHeard = s.lastSent
	}
	var lines []byte
	for _, c := range calls {
		s.sent++
		id := strings.ToValidUTF8(c.id, "?")
		if id != "" && !s.used[id] && s.waiting[id].call == nil {
			s.used[id] = true
		} else {
			for id += "#" + strconv.Itoa(s.sent); s.used[id]; {
				id += "#"
			}
		}
		s.waiting[id] = waitingCall{c, s.sent}
		quoted, _ := json.Marshal(id)
		lines = append(append(lines, `{"id":`...), quoted...)
		if len(c.body) > len("{}") {
			lines = append(lines, ',')
		}
		lines = append(append(lines, c.body[1:]...), '\n')
	}
	s.process.write(lines)
}

// accept returns the call that a line of output answers, and what to store. It returns nil for any other line.
func (s *session) accept(line []byte) (*call, endpoint.Answer) {
	c, answer, err := s.match(line)
	if err != nil {
		s.fail(fmt.Errorf("wrote a line that is not a valid reply: %w.\nThe line: %s", err, printable.Line(fmt.Sprintf("%.300s", line))))
		return nil, answer
	}
	s.lastHeard, c.reply = time.Now(), answer.Text
	return c, answer
}

func (s *session) match(line []byte) (_ *call, answer endpoint.Answer, _ error) {
	e, err := readEnvelope(line)
	if err != nil {
		return nil, answer, err
	}
	id := string(e.ID)
	c := s.waiting[id].call
	switch {
	case c == nil && s.used[id]:
		return nil, answer, fmt.Errorf("request %.100q has been answered already", id)
	case c == nil:
		return nil, answer, fmt.Errorf("no request with the id %.100q awaits a reply", id)
	case e.Error != nil:
		answer = endpoint.Answer{Finish: endpoint.Refused, Text: fmt.Sprintf("%.2000s", *e.Error)}
	default:
		if c.value, err = c.read(line); err != nil {
			return nil, answer, err
		}
		answer.Text = string(line)
	}
	delete(s.waiting, id)
	return c, answer, nil
}

func (s *session) closeInput() {
	if len(s.waiting) == 0 {
		s.lastHeard = time.Now()
	}
	s.inputClosed = true
	s.process.closeInput()
}

// fail ends the process for a fault of the program. The replies that it has still to write are stored.
func (s *session) fail(err error) {
	if s.fault == nil {
		s.fault = err
		s.closeInput()
		time.AfterFunc(timeToFail, s.process.kill)
	}
}

// abandon ends the process for another cause, such as the end of the run.
func (s *session) abandon(cause error) {
	s.fault, s.abandoned = nil, true
	s.fail(cause)
}

// end follows the end of the output. It waits for the process, and returns its failure if it had one.
func (s *session) end() error {
	s.ticker.Stop()
	if s.process.outputErr != nil {
		s.fail(s.process.outputErr)
	}
	s.closeInput()
	status, failed := s.process.wait(timeToExit)
	switch {
	case s.abandoned:
		return s.fault
	case s.fault != nil:
	case len(s.waiting) > 0:
		s.fault = fmt.Errorf("ended (%s) with %s", status, s.describeWaiting())
	case failed:
		s.fault = fmt.Errorf("ended (%s) after %s", status, english.Plural(s.sent, "reply", "replies"))
	default:
		return nil
	}
	message := fmt.Sprintf("the program %s %v\n%s", s.name, s.fault, s.describeStderr())
	return fault.Fatal(errors.New(message + "The answers that it finished are in the cache."))
}

func (s *session) describeStderr() string {
	last := s.process.stderr.LastLines(20)
	if last == "" {
		return "Its standard error is empty. "
	}
	var text strings.Builder
	for line := range strings.Lines(last) {
		fmt.Fprintf(&text, "  %s\n", printable.Line(strings.TrimRight(line, "\r\n")))
	}
	return "The end of its standard error:\n" + text.String()
}

func (s *session) describeWaiting() string {
	byNumber := func(a, b string) int { return cmp.Compare(s.waiting[a].number, s.waiting[b].number) }
	first := slices.MinFunc(slices.Collect(maps.Keys(s.waiting)), byNumber)
	return fmt.Sprintf("%s unanswered, the first being %.100q", english.Plural(len(s.waiting), "request", ""), first)
}

// unanswered returns the calls whose askers are still waiting.
func (s *session) unanswered() []*call {
	calls := s.held
	for _, c := range s.waiting {
		calls = append(calls, c.call)
	}
	return calls
}
