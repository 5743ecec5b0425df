package relay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
	"github.com/claimgrid/claimgrid/trace"
)

// A Veto stops the requests of a form that the server rejects whatever their
// input, as for a model's name or a setting that it does not know. It also stops
// a cell's step for which the model keeps spending its whole cap on reasoning.
//
// Unlike a Halt, it belongs to one set of settings and tells forms apart, since
// the server may well take another temperature, or a chat without a schema.
type Veto struct {
	stopping     Stopping
	strikes      int
	allReasoning func(endpoint.Answer) bool

	mu      sync.Mutex
	forms   map[string]*standing
	streaks map[cellStep]streak
}

// mostForms bounds what is remembered where each item has a schema of its own.
const mostForms = 4096

// A standing is how the requests of one form have fared.
type standing struct {
	accepted   bool
	complaint  string
	rejections int // in a row, with that complaint
	stop       *Stop
}

// NewVeto returns a Veto that is not in effect. allReasoning knows a reply that ended before its answer began.
func NewVeto(concurrency int, stopping Stopping, allReasoning func(endpoint.Answer) bool) *Veto {
	return &Veto{
		stopping: stopping, strikes: concurrency + spareStrikes, allReasoning: allReasoning,
		forms: map[string]*standing{}, streaks: map[cellStep]streak{},
	}
}

func (v *Veto) with(job Job, use func(*standing)) {
	form := string(job.Schema)
	if job.Kind != endpoint.Chat {
		form = string(job.Kind) + string(job.Body)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.forms[form] == nil {
		if len(v.forms) >= mostForms {
			maps.DeleteFunc(v.forms, func(_ string, s *standing) bool { return s.stop == nil })
		}
		v.forms[form] = new(standing)
	}
	use(v.forms[form])
}

// Watch goes outside the cache. A stored answer also shows that a form is
// sound, and a resumed run begins with just the items that were rejected.
func (v *Veto) Watch(next Sender) Sender {
	return func(ctx context.Context, job Job) ([]Result, error) {
		results, err := next(ctx, job)
		if slices.ContainsFunc(results, func(r Result) bool { return r.Err == nil }) {
			v.with(job, func(s *standing) { s.accepted = true })
			if results[0].Origin == trace.Cache {
				v.countReply(job, results[0])
			}
		}
		return results, err
	}
}

// Wrap goes inside the gate. It counts only the rejections of lone inputs,
// because one bad text has a batch rejected at every halving.
func (v *Veto) Wrap(next Sender) Sender {
	return func(ctx context.Context, job Job) (results []Result, err error) {
		var stop *Stop
		if v.with(job, func(s *standing) { stop = s.stop }); stop != nil {
			return nil, stop
		}
		if stop = v.stopForStreak(job); stop != nil {
			return nil, stop
		}
		switch results, err = next(ctx, job); {
		case err == nil:
			v.with(job, func(s *standing) { s.accepted = true })
			v.countReply(job, results[0])
		case hasCause(err, endpoint.Rejected) && len(job.Inputs) == 1:
			v.with(job, func(s *standing) { v.strike(s, job, err) })
		}
		return results, err
	}
}

func (v *Veto) strike(s *standing, job Job, err error) {
	// Words with digits are left out, as servers add an id to each message.
	words := slices.DeleteFunc(strings.Fields(err.Error()), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	if complaint := strings.Join(words, " "); complaint != s.complaint {
		s.complaint, s.rejections = complaint, 0
	}
	if s.rejections++; s.rejections >= v.strikes && !s.accepted && s.stop == nil {
		s.stop = &Stop{fmt.Sprintf("the server has rejected %d requests alike and accepted none, so check model and its settings (%v)", v.strikes, err)}
		v.stopping.announce(job, s.stop.Reason)
		if v.stopping.Lapse > 0 {
			time.AfterFunc(v.stopping.Lapse, func() { v.with(job, func(s *standing) { *s = standing{} }) })
		}
	}
}
