package relay

import (
	"context"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// linger is how long a batch with room to spare waits for more texts.
const linger = 2 * time.Millisecond

// BatchLimits bound the texts and tokens of a batch, and the batches under way.
type BatchLimits struct {
	Texts, Tokens, AtOnce int
}

// Gather regroups texts into batches: it cuts up a long job and joins short
// ones that have the same settings. A chat passes straight through.
func Gather(life *Lifetime, limits BatchLimits) Wrapper {
	return func(next Sender) Sender {
		g := &gatherer{life: life, limits: limits, next: next, turns: make(chan struct{}, limits.AtOnce), queues: map[shape][]ticket{}}
		return g.send
	}
}

type gatherer struct {
	life   *Lifetime
	limits BatchLimits
	next   Sender
	turns  chan struct{}

	mu     sync.Mutex
	queues map[shape][]ticket // a shape is present for as long as its dispatcher runs
}

// A shape is what the texts of a batch have in common.
type shape struct {
	kind endpoint.Kind
	body string
}

// A ticket is one text in a queue.
type ticket struct {
	ctx    context.Context
	input  Input
	result *Result
	done   *sync.WaitGroup
}

func (t ticket) settle(result Result) {
	*t.result = result
	t.done.Done()
}

// send returns only when every text is settled, so that its caller keeps the
// run alive for the goroutines that work on them.
func (g *gatherer) send(ctx context.Context, job Job) ([]Result, error) {
	if job.Kind == endpoint.Chat {
		return g.next(ctx, job)
	}
	results := make([]Result, len(job.Inputs))
	var done sync.WaitGroup
	done.Add(len(results))

	s := shape{job.Kind, string(job.Body)}
	g.mu.Lock()
	queue, running := g.queues[s]
	for i, input := range job.Inputs {
		queue = append(queue, ticket{ctx, input, &results[i], &done})
	}
	g.queues[s] = queue
	g.mu.Unlock()
	if !running {
		go g.dispatch(s, job.with(nil))
	}
	done.Wait()
	return results, nil
}

// dispatch sends batches until the queue is empty. Texts pile up while every
// turn is taken, so a busy server gets fuller batches.
func (g *gatherer) dispatch(s shape, job Job) {
	for more := true; more; {
		g.turns <- struct{}{}
		g.mu.Lock()
		short := len(g.queues[s]) < g.limits.Texts
		g.mu.Unlock()
		if short {
			time.Sleep(linger)
		}
		var batch []ticket
		batch, more = g.take(s)
		go func() {
			defer func() { <-g.turns }()
			g.deliver(job, batch)
		}()
	}
}

// take removes the next batch from a queue, and drops the texts that nobody waits for.
func (g *gatherer) take(s shape) (batch []ticket, more bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	queue, tokens := g.queues[s], 0
	for ; len(queue) > 0 && len(batch) < g.limits.Texts; queue = queue[1:] {
		t := queue[0]
		if t.ctx.Err() != nil {
			t.settle(Result{Err: context.Cause(t.ctx)})
			continue
		}
		if tokens += t.input.Tokens; tokens > g.limits.Tokens && len(batch) > 0 {
			break
		}
		batch = append(batch, t)
	}
	if g.queues[s] = queue; len(queue) == 0 {
		delete(g.queues, s)
	}
	return batch, len(queue) > 0
}

func (g *gatherer) deliver(job Job, batch []ticket) {
	if len(batch) == 0 {
		return
	}
	var callers []context.Context
	for i, t := range batch {
		job.Inputs = append(job.Inputs, t.input)
		if i == 0 || t.done != batch[i-1].done {
			callers = append(callers, t.ctx)
		}
	}
	ctx, release := g.life.whileWanted(callers...)
	defer release()
	for i, result := range g.next.Each(ctx, job) {
		batch[i].settle(result)
	}
}

// hopeless is the number of texts that must be rejected alone, with none
// accepted, before the fault is put down to the settings and not to a text.
const hopeless = 4

// Bisect halves a batch that the server rejects until the texts at fault stand
// alone, so that no text fails for the company it happened to keep.
func Bisect(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		var results []Result
		rejected := 0
		var send func(part Job)
		send = func(part Job) {
			if rejected >= hopeless && rejected == len(results) {
				results, rejected = append(results, failAll(part, results[0].Err)...), rejected+len(part.Inputs)
				return
			}
			answers := next.Each(ctx, part)
			if hasCause(answers[0].Err, endpoint.Rejected, endpoint.Oversized, endpoint.Blocked) {
				if half := len(part.Inputs) / 2; half > 0 {
					send(part.with(part.Inputs[:half]))
					send(part.with(part.Inputs[half:]))
					return
				}
				rejected++
			}
			results = append(results, answers...)
		}
		send(job)
		return results, nil
	}
}
