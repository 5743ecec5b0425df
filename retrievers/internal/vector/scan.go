package vector

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// blockQueries is the most queries that share one pass. It is enough to hide
// the time spent reading the matrix, and leaves callers outside the pass to
// queue up the next one meanwhile.
const blockQueries = 8 * tileQueries

// A request is a query that waits for its shortlist.
type request struct {
	unit  []float32
	limit int
	rows  []candidate // set before done is closed
	done  chan struct{}
}

// A queue gathers the queries that arrive during one pass into the next.
// Nothing waits on a timer, so a lone query starts at once.
type queue struct {
	mu       sync.Mutex
	requests []*request
	serving  bool
}

// join returns a query's shortlist from the next pass that has room.
func (q *queue) join(ctx context.Context, m *Matrix, unit []float32, limit int) ([]candidate, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r := &request{unit: unit, limit: limit, done: make(chan struct{})}
	q.mu.Lock()
	q.requests = append(q.requests, r)
	if !q.serving {
		q.serving = true
		go q.serve(m)
	}
	q.mu.Unlock()

	select {
	case <-r.done:
		return r.rows, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// serve makes passes until no query waits.
func (q *queue) serve(m *Matrix) {
	for {
		runtime.Gosched() // callers that are ready to run can still join this pass
		block := q.take()
		if len(block) == 0 {
			return
		}
		m.scan(block, runtime.GOMAXPROCS(0))
		for _, r := range block {
			close(r.done)
		}
	}
}

func (q *queue) take() []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := min(len(q.requests), blockQueries)
	block := q.requests[:n]
	q.requests = append([]*request(nil), q.requests[n:]...)
	q.serving = n > 0
	return block
}

// scan gives each request its shortlist, in one pass that threads share by chunks.
func (m *Matrix) scan(block []*request, threads int) {
	panels := m.pack(block)
	lists := make([][]shortlist, min(threads, len(m.chunks)))
	var next atomic.Int64
	var running sync.WaitGroup
	for t := range lists {
		for _, r := range block {
			lists[t] = append(lists[t], newShortlist(r.limit, m.dim))
		}
		running.Go(func() {
			for c := int(next.Add(1) - 1); c < len(m.chunks); c = int(next.Add(1) - 1) {
				for p, panel := range panels {
					m.scanChunk(c, panel, lists[t][p*tileQueries:min((p+1)*tileQueries, len(block))])
				}
			}
		})
	}
	running.Wait()

	for i, r := range block {
		merged := &lists[0][i]
		for _, other := range lists[1:] {
			merged.rows = append(merged.rows, other[i].rows...)
		}
		merged.prune()
		r.rows = merged.rows
	}
}

// pack lays the queries out for the kernel: a panel holds the first component
// of tileQueries queries, then their second, and so on.
func (m *Matrix) pack(block []*request) [][]float32 {
	panels := make([][]float32, ceilDiv(len(block), tileQueries))
	for p := range panels {
		panels[p] = make([]float32, m.dim*tileQueries)
	}
	for i, r := range block {
		for d, x := range r.unit {
			panels[i/tileQueries][d*tileQueries+i%tileQueries] = x
		}
	}
	return panels
}

// scanChunk offers the rows of one chunk to the shortlists of one panel.
func (m *Matrix) scanChunk(c int, panel []float32, lists []shortlist) {
	var floors [tileQueries]float32
	for q := range floors {
		floors[q] = float32(math.Inf(1))
		if q < len(lists) {
			floors[q] = lists[q].floor
		}
	}
	var estimates [tileRows][tileQueries]float32
	end := min((c+1)*chunkRows, len(m.ids))
	for first := c * chunkRows; first < end; first += tileRows {
		if !tile(&m.row(first)[0], &panel[0], m.dim, &floors, &estimates) {
			continue
		}
		for r := range min(tileRows, end-first) {
			for q, estimate := range estimates[r][:len(lists)] {
				if estimate >= floors[q] {
					lists[q].offer(candidate{uint32(first + r), estimate})
					floors[q] = lists[q].floor
				}
			}
		}
	}
}

// scanPortably draws up one query's shortlist without vector instructions.
func (m *Matrix) scanPortably(unit []float32, limit int) []candidate {
	list := newShortlist(limit, m.dim)
	for row := range m.ids {
		list.offer(candidate{uint32(row), float32(dot(m.row(row), unit))})
	}
	list.prune()
	return list.rows
}
