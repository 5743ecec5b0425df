package relay

import (
	"fmt"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// A cellStep is one step of one cell. Each has its own streak, since a model may
// answer one prompt well and reason without end about another.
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

// A streak counts the new chat replies in a row that were all reasoning and no answer.
// Stored ones cost nothing and are not counted, so a rerun gets further.
type streak struct {
	length   int
	answered bool // some reply, stored or new, has had an answer
	stop     *Stop
}

// countReply takes a chat's reply into its streak.
func (v *Veto) countReply(job Job, result Result) {
	if job.Kind != endpoint.Chat || result.Finish == endpoint.TooLong || result.Finish == endpoint.Filtered {
		return
	}
	empty, stored := v.allReasoning(result.Answer), result.Origin == trace.Cache
	v.mu.Lock()
	defer v.mu.Unlock()
	of := cellStep{job.Cell, job.Step}
	s := v.streaks[of]
	s.answered = s.answered || !empty
	switch {
	case stored:
	case empty:
		s.length++
	default:
		s.length = 0
	}
	v.streaks[of] = s
}

// stopForStreak returns nil if a chat may be sent. A step that has had an answer is allowed
// a longer streak: replies that reach the cap take longest, so they arrive together.
func (v *Veto) stopForStreak(job Job) *Stop {
	if job.Kind != endpoint.Chat {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	of := cellStep{job.Cell, job.Step}
	s, limit := v.streaks[of], spareStrikes
	if s.answered {
		limit = v.strikes
	}
	if s.stop != nil || s.length < limit {
		return s.stop
	}
	s.stop = &Stop{fmt.Sprintf("for %v, %d replies in a row spent their whole cap on reasoning and gave no answer: "+
		"raise max_tokens, or have the model reason less, as with reasoning_effort or think = false", of, limit)}
	v.streaks[of] = s
	v.stopping.announce(job, s.stop.Reason)
	if v.stopping.Lapse > 0 {
		time.AfterFunc(v.stopping.Lapse, func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			delete(v.streaks, of)
		})
	}
	return s.stop
}
