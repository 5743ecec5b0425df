package models

import (
	"cmp"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/trace"
)

// Final reports whether the status is the model's last word, which the cache
// keeps. After any other status, a rerun may bring a reply.
func (s Status) Final() bool { return trace.HasReply(string(s)) }

// Gravest returns the error that stands for several, or nil if there is none.
// From the gravest down, an error may end the run, be a call that failed or was
// stopped, be a reply that the cache lacks, or be a final reply that is of no
// use. Of equally grave errors it returns the first.
func Gravest(errs ...error) error {
	if len(errs) == 0 {
		return nil
	}
	return slices.MaxFunc(errs, func(a, b error) int { return cmp.Compare(gravity(a), gravity(b)) })
}

func gravity(err error) int {
	status := StatusOf(err)
	switch {
	case status == OK:
		return 0
	case fault.EndsRun(err):
		return 4
	case status.Final():
		return 1
	case status == NotCached:
		return 2
	}
	return 3
}
