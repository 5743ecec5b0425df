package relay

import (
	"fmt"
	"sync"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// reasoningStreaks stops the chats for which a model keeps spending its whole cap on reasoning.
// Each step of each cell is counted apart, since a model may answer one prompt well and reason without end about another.
type reasoningStreaks struct {
	concurrency   int
	stops         Stops
	onlyReasoning func(endpoint.Answer) bool

	mu      sync.Mutex
	streaks map[cellStep]streak
}

type cellStep struct{ cell, step string }

func (c cellStep) String() string {
	name := "its chats"
	if c.step != "" {
		name = fmt.Sprintf("the step %q", c.step)
	}
	if c.cell != "" {
		name += " of " + c.cell
	}
	return name
}

type streak struct {
	length   int  // of new replies in a row without an answer
	answered bool // some reply, stored or new, has had an answer
	stop     error
}

func newReasoningStreaks(concurrency int, stops Stops, onlyReasoning func(endpoint.Answer) bool) *reasoningStreaks {
	return &reasoningStreaks{concurrency: concurrency, stops: stops, onlyReasoning: onlyReasoning, streaks: map[cellStep]streak{}}
}

// note takes a chat's reply into its streak. A stored one cost nothing and does not lengthen it, so a rerun gets further.
func (r *reasoningStreaks) note(job Job, result Result) {
	if job.Kind != endpoint.Chat || result.Finish == endpoint.TooLong || result.Finish == endpoint.Filtered {
		return
	}
	answered := !r.onlyReasoning(result.Answer)
	r.mu.Lock()
	defer r.mu.Unlock()
	step := cellStep{job.Cell, job.Step}
	s := r.streaks[step]
	s.answered = s.answered || answered
	if result.Origin == trace.Endpoint {
		s.length++
		if answered {
			s.length = 0
		}
	}
	r.streaks[step] = s
}

// check returns nil if a job may be sent. A step that has had an answer is allowed a longer
// streak, because the replies that reach the cap take longest and so arrive together.
func (r *reasoningStreaks) check(job Job) error {
	if job.Kind != endpoint.Chat {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	step := cellStep{job.Cell, job.Step}
	s, limit := r.streaks[step], spareFailures
	if s.answered {
		limit += r.concurrency
	}
	if s.stop != nil || s.length < limit {
		return s.stop
	}
	reason := fmt.Sprintf("for %v, %d replies in a row spent their whole cap on reasoning and gave no answer: "+
		"raise max_tokens, or have the model reason less, as with reasoning_effort or think = false", step, limit)
	s.stop = r.stops.announce(job.Model, reason, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.streaks, step)
	})
	r.streaks[step] = s
	return s.stop
}
