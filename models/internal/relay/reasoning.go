package relay

import (
	"fmt"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// reasoningStreaks stops the chats for which a model keeps spending its whole cap on reasoning.
// Each step of each cell is counted apart, since a model may answer one prompt well and reason without end about another.
type reasoningStreaks struct {
	*streaks[cellStep]
	onlyReasoning func(endpoint.Answer) bool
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

// note takes a chat's reply into its streak. A stored one cost nothing and does not lengthen it, so a rerun gets further.
func (r reasoningStreaks) note(job Job, result Result) {
	if job.Kind != endpoint.Chat || result.Finish == endpoint.TooLong || result.Finish == endpoint.Filtered {
		return
	}
	answered := !r.onlyReasoning(result.Answer)
	r.with(cellStep{job.Cell, job.Step}, func(s *streak) {
		s.succeeded = s.succeeded || answered
		if result.Origin == trace.Endpoint {
			s.length++
			if answered {
				s.length = 0
			}
		}
	})
}

// check returns nil if a job may be sent. A step that has had an answer is allowed a longer
// streak, because the replies that reach the cap take longest and so arrive together.
func (r reasoningStreaks) check(job Job) (stop error) {
	if job.Kind != endpoint.Chat {
		return nil
	}
	step := cellStep{job.Cell, job.Step}
	r.with(step, func(s *streak) {
		limit := spareFailures
		if s.succeeded {
			limit += r.concurrency
		}
		if s.length >= limit && s.stop == nil {
			s.stop = r.announce(step, job.Model, fmt.Sprintf("for %v, %d replies in a row spent their whole cap on reasoning "+
				"and gave no answer: raise max_tokens, or have the model reason less, as with reasoning_effort or think = false", step, limit))
		}
		stop = s.stop
	})
	return stop
}
