package program

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/models/internal/relay"
	"github.com/claimgrid/claimgrid/trace"
)

// A call is one request, for which several askers may wait.
type call struct {
	id        string
	body      []byte
	key       cache.Key
	cacheOnly bool
	read      func(reply []byte) (any, error)

	done     chan struct{} // the fields below may be read once this is closed
	origin   trace.Origin
	reply    string
	checksum uint64 // of the stored answer
	value    any    // what read made of a reply that has just come
	err      error
}

// A worker answers the requests for one program with one first line: from the cache, or else from a process.
// One goroutine does all its work, on whatever has gathered since it last looked, so the cache is used in batches.
type worker struct {
	program   *Program
	identity  string    // in the cache
	content   cache.Key // stands for the program's files and its first line
	firstLine map[string]any
	files     map[string]dataFile // by their names in the first line
	cache     *relay.Cache
	options   models.Options

	wake     chan struct{}
	releases chan release

	mu     sync.Mutex
	calls  map[cache.Key]*call // those that an identical request shares
	queue  []*call             // yet to be looked up
	uses   []*use              // of the batches that are at work
	closed bool

	// Only the worker's goroutine uses these.
	session  *session      // nil unless a process runs
	unsent   []*call       // they wait for the next process
	failure  error         // of the last process
	patience time.Duration // see watch
}

// A release tells a worker that a batch has finished.
type release struct {
	use   *use
	ended chan<- error
}

// keyOf returns the key of a request. Its first four bytes are the same for ids that differ only at their end, as
// neighbouring rows do, so that a batch touches a few pages of the cache's index and not one for each request.
func (w *worker) keyOf(id string, body []byte) cache.Key {
	text := append(make([]byte, 0, len(w.content)+len(id)+len(body)+8), w.content[:]...)
	text = append(strconv.AppendInt(text, int64(len(id)), 10), ' ')
	text = append(text, id...)
	neighbourhood := crc32.ChecksumIEEE(text[:len(text)-min(2, len(id))])
	key := sha256.Sum256(append(text, body...))
	binary.BigEndian.PutUint32(key[:], neighbourhood)
	return key
}

// submit queues a call, and returns it or an identical one that is under way. The item may be nil.
func (w *worker) submit(c *call, it *item) *call {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		w.finish(c, w.stopped())
		return c
	}
	if it != nil {
		if added := it.ask(w); added != nil {
			w.uses = append(w.uses, added)
		}
	}
	if !c.cacheOnly || w.options.Offline { // or else it would decide for those that may start a process
		if same := w.calls[c.key]; same != nil {
			return same
		}
		w.calls[c.key] = c
	}
	w.queue = append(w.queue, c)
	select {
	case w.wake <- struct{}{}:
	default:
	}
	return c
}

// release ends a batch's use of the worker. After the last, it waits for the process to end, and returns its failure.
func (w *worker) release(ctx context.Context, u *use) error {
	ended := make(chan error, 1)
	for releases := w.releases; ; releases = nil {
		select {
		case releases <- release{u, ended}:
		case err := <-ended:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-w.program.host.ctx.Done():
			return w.stopped()
		}
	}
}

func (w *worker) stopped() error {
	return models.Failf(models.Stopped, "the program %s is stopped: %v", w.program.name, relay.ErrClosed)
}

// run is the worker's goroutine.
func (w *worker) run() {
	for closing := w.program.host.ctx.Done(); closing != nil || w.session != nil; {
		var lines <-chan []byte
		var ticks <-chan time.Time
		if w.session != nil {
			lines, ticks = w.session.process.lines, w.session.ticker.C
		}
		select {
		case <-w.wake:
			runtime.Gosched() // the other items that are ready to ask join the batch
			w.lookUp()
		case line, open := <-lines:
			w.receive(line, open)
		case <-ticks:
			w.watch()
		case r := <-w.releases:
			w.endUse(r)
		case <-closing:
			closing = nil
			w.mu.Lock()
			w.closed = true
			w.mu.Unlock()
			if w.session != nil {
				w.session.abandon(w.stopped())
			}
		}
	}
	w.finishAll(w.takeQueue(), w.stopped())
}

func (w *worker) takeQueue() []*call {
	w.mu.Lock()
	defer w.mu.Unlock()
	queue := w.queue
	w.queue = nil
	return queue
}

// lookUp answers the queued calls that the cache can, and sends the others.
func (w *worker) lookUp() {
	calls := w.takeQueue()
	keys := make([]cache.Key, len(calls))
	for i, c := range calls {
		keys[i] = c.key
	}
	stored, err := w.cache.Get(keys)
	if err != nil {
		w.finishAll(calls, err)
		return
	}
	w.mu.Lock()
	for i, c := range calls {
		switch {
		case stored[i] != nil:
			w.answer(c, *stored[i], trace.Cache)
		case c.cacheOnly || w.options.Offline:
			c.origin = trace.Missing
			w.finish(c, models.Failf(models.NotCached, "the program %s: %v", w.program.name, relay.ErrNotCached))
		default:
			w.unsent = append(w.unsent, c)
		}
	}
	w.mu.Unlock()
	w.send()
}

// send hands the unsent calls to the process, which it starts if there is none.
func (w *worker) send() {
	if len(w.unsent) == 0 {
		return
	}
	if w.session == nil && (w.failure == nil || w.options.LongLived) {
		w.session, w.failure = w.startSession()
	}
	switch {
	case w.session == nil:
		w.finishAll(w.unsent, w.failure)
	case w.session.inputClosed:
		return
	default:
		w.session.send(w.unsent)
	}
	w.unsent = nil
}

// receive stores the replies among a line of output and those that have gathered behind it.
func (w *worker) receive(line []byte, open bool) {
	s := w.session
	if len(s.waiting) > Width/4 && len(s.process.lines) < Width/4 {
		time.Sleep(time.Millisecond) // for more replies, since a transaction costs as much as many rows
	}
	var answered []*call
	var entries []cache.Entry
	for gathered := len(s.process.lines); open; gathered-- {
		if c, answer := s.accept(line); c != nil {
			answered = append(answered, c)
			entries = append(entries, cache.Entry{Key: c.key, Model: w.identity, Kind: endpoint.Program, Answer: answer})
		}
		if gathered == 0 {
			break
		}
		line = <-s.process.lines
	}
	if err := w.cache.Put(entries...); err != nil {
		s.abandon(err)
	}
	if s.fault != nil { // their askers are told of the fault, which would otherwise go unseen
		s.held = append(s.held, answered...)
		answered = nil
	}
	w.mu.Lock()
	for i, c := range answered {
		if entries[i].Text != c.reply { // another process stored its answer first
			c.value = nil
		}
		w.answer(c, entries[i].Answer, trace.Endpoint)
	}
	w.mu.Unlock()
	if !open {
		w.endSession()
	}
}

// endSession follows the end of the process's output.
func (w *worker) endSession() {
	s := w.session
	w.session, w.failure = nil, s.end()
	w.finishAll(s.unanswered(), w.failure)
	for _, ended := range s.awaitedBy {
		ended <- w.failure
	}
	if s.awaitedBy == nil { // the input was closed too early, or more is asked than was foreseen
		w.patience = min(2*time.Since(s.started), w.program.timeout/2)
	}
	w.send()
}

func (w *worker) endUse(r release) {
	w.mu.Lock()
	w.uses = slices.DeleteFunc(w.uses, func(u *use) bool { return u == r.use })
	isLast := len(w.uses) == 0
	w.mu.Unlock()
	if !isLast || w.session == nil {
		r.ended <- w.failure
	} else {
		w.session.awaitedBy = append(w.session.awaitedBy, r.ended)
		w.session.closeInput()
	}
	if isLast {
		w.patience = 0
	}
}

// answer finishes a call with a stored answer. The caller holds the lock.
func (w *worker) answer(c *call, answer endpoint.Answer, origin trace.Origin) {
	c.origin, c.reply, c.checksum = origin, answer.Text, cache.Checksum(&answer)
	if answer.Finish == endpoint.Complete {
		w.finish(c, nil)
	} else {
		w.finish(c, models.Failf(models.ProgramError, "the program %s replied with an error: %s", w.program.name, answer.Text))
	}
}

// finish wakes a call's askers. The caller holds the lock.
func (w *worker) finish(c *call, err error) {
	remembered := c.origin == trace.Missing && !w.options.LongLived // so that a plan counts it once
	if !remembered && w.calls[c.key] == c {
		delete(w.calls, c.key)
	}
	c.err, c.body, c.read = err, nil, nil
	close(c.done)
}

func (w *worker) finishAll(calls []*call, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range calls {
		w.finish(c, err)
	}
}
