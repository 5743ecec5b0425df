// Package owncalls lets a method with several outputs say which of an item's
// calls each output rests on, so that its record and its cost show those alone.
package owncalls

import (
	"context"
	"sync"

	"github.com/claimgrid/claimgrid/trace"
)

// A Choice returns those of an item's calls that one output rests on.
type Choice func(all []trace.Call) []trace.Call

// A Record holds the choices for one item.
type Record struct{ choices sync.Map }

type contextKey struct{}

// Start returns a context in which Confine writes to a new record.
func Start(ctx context.Context) (context.Context, *Record) {
	r := new(Record)
	return context.WithValue(ctx, contextKey{}, r), r
}

// Confine limits an output to some calls. One output of a method must keep them
// all, since a bundle finds its replies in the records.
func Confine(ctx context.Context, output string, choose Choice) {
	if r, ok := ctx.Value(contextKey{}).(*Record); ok {
		r.choices.Store(output, choose)
	}
}

// Of returns the calls of an output: all, unless it was confined.
func (r *Record) Of(output string, all []trace.Call) []trace.Call {
	if r != nil {
		if choose, ok := r.choices.Load(output); ok {
			return choose.(Choice)(all)
		}
	}
	return all
}
