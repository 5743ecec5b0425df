package program

import (
	"fmt"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/internal/inorder"
)

const (
	// tick is how often a process is watched, and how long it must be silent to count as holding its replies back.
	tick = 100 * time.Millisecond

	// timeToExit is how long a process may live on after its last reply and the end of its input.
	timeToExit = 5 * time.Second

	// mostWaiting bounds the requests that a program can hold back, since each keeps its item in memory.
	mostWaiting = 200_000
)

// watch looks after a process that has gone silent.
//
// It may be waiting for more input before it replies. So it gets more while it reads all that it is sent,
// and then the end of its input. If a request comes even so, as when an item asks twice, a new process
// has to start. That one is given more time, so that a program which is only slow to start is not started again and again.
func (w *worker) watch() {
	s := w.session
	silence, waiting := time.Since(s.lastHeard), len(s.waiting)
	switch {
	case len(s.process.lines) > 0 || silence < tick:
	case s.process.hasExited():
		if silence > timeToExit { // a process that has left the group holds the output open
			s.process.closeOutput()
		}
	case waiting == 0:
		if s.inputClosed && silence > timeToExit {
			s.process.kill()
		}
	case silence > w.program.timeout:
		s.fail(s.timedOut(w.program.timeout))
	case !s.inputClosed && !w.options.LongLived:
		w.feed(silence, waiting)
	}
}

func (w *worker) feed(silence time.Duration, waiting int) {
	w.mu.Lock()
	unasked := slices.DeleteFunc(slices.Clone(w.uses), (*use).allHaveAsked)
	queued := len(w.queue)
	w.mu.Unlock()
	if len(unasked)+queued == 0 && min(silence, time.Since(w.session.lastSent)) > max(tick, w.patience) {
		w.session.closeInput()
	}
	if w.session.process.tookAllInput() {
		for _, u := range unasked {
			inorder.Widen(u.ctx, min(2*waiting, mostWaiting))
		}
	}
}

func (s *session) timedOut(timeout time.Duration) error {
	advice := `if it needs longer, raise its key "timeout"`
	if !s.inputClosed {
		advice = "it has to flush each reply and not wait for further input here; " + advice
	}
	return fmt.Errorf("timed out: it gave no reply for %v, with %s: %s", timeout, s.describeWaiting(), advice)
}
