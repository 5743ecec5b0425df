package relay

import (
	"fmt"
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
