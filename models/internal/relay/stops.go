package relay

import (
	"fmt"
	"maps"
	"sync"
	"time"
)

// A Stop is the error of a call that was given up because the model is
// unusable or the budget is spent.
type Stop struct{ Reason string }

func (s *Stop) Error() string { return s.Reason }

// Stops says what follows when some of a model's calls are stopped.
type Stops struct {
	Notify      func(string)
	ResumeAfter time.Duration // zero for never
}

// announce tells the user of a stop, has resume called when it is over, and returns its error.
func (s Stops) announce(model, reason string, resume func()) error {
	sequel := "Its stored replies are kept, and a rerun makes the remaining calls"
	if s.ResumeAfter > 0 {
		sequel = fmt.Sprint("It is tried again in ", s.ResumeAfter)
		time.AfterFunc(s.ResumeAfter, resume)
	}
	s.Notify(fmt.Sprintf("model %q is stopped: %s. %s", model, reason, sequel))
	return &Stop{reason}
}

// mostStreaks bounds what is remembered, as where each item has a schema of its own.
const mostStreaks = 4096

// streaks counts the failures in a row of each group of a model's requests, so that one group
// can be stopped while the others go on. What a group and a failure are is for its user to say.
type streaks[Group comparable] struct {
	stops       Stops
	concurrency int

	mu     sync.Mutex
	groups map[Group]*streak
}

// A streak is how the requests of one group have fared.
type streak struct {
	length    int    // the failures in a row
	complaint string // what the server said of each of them
	succeeded bool   // the group has had a good reply, stored or new
	stop      error
}

func newStreaks[Group comparable](concurrency int, stops Stops) *streaks[Group] {
	return &streaks[Group]{stops: stops, concurrency: concurrency, groups: map[Group]*streak{}}
}

// with calls use with a group's streak, under the lock.
func (s *streaks[Group]) with(group Group, use func(*streak)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.groups[group] == nil {
		if len(s.groups) >= mostStreaks {
			maps.DeleteFunc(s.groups, func(_ Group, old *streak) bool { return old.stop == nil })
		}
		s.groups[group] = new(streak)
	}
	use(s.groups[group])
}

// announce tells the user that a group is stopped, and returns its error. When the stop is over, the group starts afresh.
func (s *streaks[Group]) announce(group Group, model, reason string) error {
	return s.stops.announce(model, reason, func() { s.with(group, func(ended *streak) { *ended = streak{} }) })
}
