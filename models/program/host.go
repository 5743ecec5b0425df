package program

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/internal/relay"
)

// A Host holds the programs of one run. It shares a hub's cache, and ends with the hub.
type Host struct {
	Task datasets.Task // that first lines state; set it before Open

	hub     *models.Hub
	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	mu      sync.Mutex
	workers map[workerKey]*worker

	writing sync.Mutex
	scratch string // the folder of the data files; empty until one is needed
}

// A workerKey is the same for the components that can share a process.
type workerKey struct {
	content cache.Key
	timeout time.Duration
}

// NewHost returns a host without any process.
func NewHost(hub *models.Hub) *Host {
	h := &Host{hub: hub, workers: map[workerKey]*worker{}}
	h.ctx, h.cancel = context.WithCancelCause(context.Background())
	return h
}

// worker returns the running worker that is like a new one, which it starts if there is none.
func (h *Host) worker(w *worker) *worker {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := workerKey{w.content, w.program.timeout}
	if h.workers[key] != nil {
		return h.workers[key]
	}
	if len(h.workers) == 0 {
		h.hub.BeforeClose(h.close)
	}
	h.workers[key] = w
	w.cache, w.options = h.hub.Replies()
	w.calls, w.wake, w.releases = map[cache.Key]*call{}, make(chan struct{}, 1), make(chan release)
	if h.ctx.Err() != nil {
		w.closed = true
	} else {
		h.running.Go(w.run)
	}
	return w
}

// path returns where a data file lies, and writes it the first time.
func (h *Host) path(file dataFile) (path string, err error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	if h.scratch == "" {
		if h.scratch, err = os.MkdirTemp("", "claimgrid-program-"); err != nil {
			return "", err
		}
	}
	path, err = filepath.Abs(filepath.Join(h.scratch, string(file.key)+".jsonl"))
	if _, absent := os.Stat(path); err != nil || absent == nil {
		return path, err
	}
	return path, atomicfile.Write(path, func(w io.Writer) error { return file.write(h.ctx, w) })
}

// close ends every process, and returns when their finished answers are stored.
func (h *Host) close() error {
	h.mu.Lock()
	h.cancel(relay.ErrClosed)
	h.mu.Unlock()
	h.running.Wait()
	return os.RemoveAll(h.scratch)
}
