package relay

import (
	"fmt"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// A streak counts the chat replies in a row that were all reasoning and no answer.
type streak struct {
	length   int
	answered bool // some reply, stored or new, has had an answer
	stop     *Stop
}

// countReply takes a chat's reply into the streak. Stored replies count only until
// one has an answer, which keeps a rerun from paying for another streak.
func (v *Veto) countReply(job Job, result Result) {
	if job.Kind != endpoint.Chat || result.Finish == endpoint.TooLong || result.Finish == endpoint.Filtered {
		return
	}
	empty := v.allReasoning(result.Answer)
	v.mu.Lock()
	defer v.mu.Unlock()
	switch s := &v.streak; {
	case s.answered && result.Origin == trace.Cache:
	case empty:
		s.length++
	default:
		s.length, s.answered = 0, true
	}
}

// stopForStreak returns nil if a chat may be sent. A model that has answered is allowed
// a longer streak: replies that reach the cap take longest, so they arrive together.
func (v *Veto) stopForStreak(job Job) *Stop {
	if job.Kind != endpoint.Chat {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	s, limit := &v.streak, spareStrikes
	if s.answered {
		limit = v.strikes
	}
	if s.stop != nil || s.length < limit {
		return s.stop
	}
	s.stop = &Stop{fmt.Sprintf("%d replies in a row spent their whole cap on reasoning and gave no answer: "+
		"raise max_tokens, or have the model reason less, as with reasoning_effort or think = false", limit)}
	v.stopping.announce(job, s.stop.Reason)
	if v.stopping.Lapse > 0 {
		time.AfterFunc(v.stopping.Lapse, func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			*s = streak{}
		})
	}
	return s.stop
}
