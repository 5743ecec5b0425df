package relay

import (
	"context"
	"sync"

	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/trace"
)

// inFlight lets the callers that ask for one input at the same time share one request.
type inFlight struct {
	mu      sync.Mutex
	pending map[cache.Key]pendingInput
}

// A pendingJob is the inputs that one caller was the first to ask for.
type pendingJob struct {
	done    chan struct{}
	results []Result
}

// A pendingInput is the place of one input in a pendingJob.
type pendingInput struct {
	*pendingJob
	place int
}

// share sends, in the background, the inputs that are not in flight already, and waits for them all.
// If an input's first caller gives up before it is sent, another that is waiting takes it over.
func (f *inFlight) share(ctx context.Context, life *Lifetime, job Job, send sender) []Result {
	if ctx.Err() != nil {
		return failAll(job, context.Cause(ctx))
	}
	own := &pendingJob{done: make(chan struct{})}
	awaited, unsent := f.join(job, own)
	if len(unsent.Inputs) > 0 {
		started := life.start(func() {
			ctx, release := life.whileWanted(ctx)
			defer release()
			f.finish(own, unsent, send(ctx, unsent))
		})
		if !started {
			f.finish(own, unsent, failAll(unsent, ErrClosed))
		}
	}
	results := make([]Result, len(awaited))
	for i, input := range awaited {
		if err := await(ctx, input.done); err != nil {
			return failAll(job, err)
		}
		results[i] = input.results[input.place]
		if input.pendingJob != own && results[i].Origin == trace.Endpoint {
			results[i].Origin = trace.Cache // another caller has paid for it
		}
	}
	return redo(job, results, errAbandoned, func(abandoned Job) []Result { return f.share(ctx, life, abandoned, send) })
}

// join returns where each input's result will be. Those that were not in flight are put in own, and returned as a job.
func (f *inFlight) join(job Job, own *pendingJob) (awaited []pendingInput, unsent Job) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pending == nil {
		f.pending = map[cache.Key]pendingInput{}
	}
	awaited, unsent = make([]pendingInput, len(job.Inputs)), job.with(make([]Input, 0, len(job.Inputs)))
	for i, input := range job.Inputs {
		pending, found := f.pending[input.Key]
		if !found {
			pending = pendingInput{own, len(unsent.Inputs)}
			f.pending[input.Key] = pending
			unsent.Inputs = append(unsent.Inputs, input)
		}
		awaited[i] = pending
	}
	return awaited, unsent
}

func (f *inFlight) finish(own *pendingJob, job Job, results []Result) {
	own.results = results
	f.mu.Lock()
	for _, input := range job.Inputs {
		delete(f.pending, input.Key)
	}
	f.mu.Unlock()
	close(own.done)
}

// misses does for an offline run what inFlight does for one that sends. A plan needs
// to know which calls would share another's request, since those would not be paid for.
type misses struct {
	mu   sync.Mutex
	seen map[[8]byte]struct{} // the starts of the keys that the cache has lacked
}

// markRepeats marks as pending the missing inputs that have been missed before.
func (m *misses) markRepeats(job Job, results []Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.seen == nil {
		m.seen = map[[8]byte]struct{}{}
	}
	for i, input := range job.Inputs {
		if results[i].Origin != trace.Missing {
			continue
		}
		start := [8]byte(input.Key[:])
		if _, repeated := m.seen[start]; repeated {
			results[i].Origin = trace.Pending
		}
		m.seen[start] = struct{}{}
	}
}
