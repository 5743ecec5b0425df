package experiments

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/cellname"
)

// A lane is the passes that call the same models. Lanes run side by side, so a
// slow model holds up no cell that does not use it.
type lane struct {
	passes []*pass
	width  int // items at work at once
}

// modelWidth is the least width of a lane that calls models. Their own limits
// hold the items back; many waiting at once is what fills a batch of embeddings.
const modelWidth = 256

func lanesOf(passes []*pass) []*lane {
	var lanes []*lane
	byModels := map[string]*lane{}
	for _, p := range passes {
		var names []string
		width := runtime.GOMAXPROCS(0)
		for _, model := range p.models {
			names, width = append(names, model.Name), max(modelWidth, width+2*model.Int("concurrency"))
		}
		slices.Sort(names)
		key := strings.Join(slices.Compact(names), "\x00")
		if byModels[key] == nil {
			byModels[key] = new(lane)
			lanes = append(lanes, byModels[key])
		}
		l := byModels[key]
		l.passes, l.width = append(l.passes, p), max(l.width, width)
	}
	return lanes
}

// A sink does the work of one pass.
type sink[T any] interface {
	// work handles item i. It is called for many items at once.
	work(ctx context.Context, i int) (T, error)

	// keep takes the results one at a time, in the order of the items.
	keep(i int, result T) error
}

// runLane sends every item of a lane through the sink of its pass. It crosses
// from one pass to the next without waiting, and holds only a bounded number of
// results that are ahead of their turn.
func runLane[T any](ctx context.Context, l *lane, sinkOf func(*pass) sink[T]) error {
	type task struct {
		queue *queue[T]
		i     int
	}
	tasks, window := make(chan task, l.width), make(chan struct{}, max(256, 16*l.width))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(tasks)
		for _, p := range l.passes {
			q := &queue[T]{pass: p, cell: p.cells[0].Name(), sink: sinkOf(p), early: map[int]T{}, window: window}
			for i := range p.items {
				if !send(ctx, window, struct{}{}) || !send(ctx, tasks, task{q, i}) {
					return context.Cause(ctx)
				}
			}
		}
		return nil
	})
	for range l.width {
		group.Go(func() error {
			for t := range tasks {
				result, err := t.queue.sink.work(cellname.With(ctx, t.queue.cell), t.i)
				if ctx.Err() != nil { // the item was interrupted, and did not fail
					return context.Cause(ctx)
				}
				if err == nil {
					err = t.queue.put(t.i, result)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

// release drops what a finished pass has gathered, such as a ranker's tables, so
// that memory does not grow with the grid.
func (p *pass) release() { p.runner, p.checks, p.seen = nil, nil, nil }

// A queue puts the results of one pass back in order.
type queue[T any] struct {
	pass   *pass
	cell   string // the name of its first
	sink   sink[T]
	window <-chan struct{} // has a token for each result not yet kept

	mu       sync.Mutex
	next     int
	early    map[int]T
	draining bool
}

// put takes the result of item i. One caller at a time stays to keep the
// results whose turn has come; the others go back to work.
func (q *queue[T]) put(i int, result T) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.early[i] = result
	if q.draining {
		return nil
	}
	q.draining = true
	for {
		result, ok := q.early[q.next]
		if !ok {
			q.draining = false
			return nil
		}
		delete(q.early, q.next)
		q.mu.Unlock()
		err := q.sink.keep(q.next, result)
		<-q.window
		q.mu.Lock()
		if err != nil {
			return err
		}
		if q.next++; q.next == len(q.pass.items) {
			q.pass.release()
		}
	}
}
