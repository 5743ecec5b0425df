// Package owncalls reads the calls of one output from an item's trace.
package owncalls

import (
	"context"

	"github.com/claimgrid/claimgrid/trace"
)

// A Record is an item's trace.
type Record struct{ trace *trace.Trace }

// Start returns the record of a context that has a trace.
func Start(ctx context.Context) (context.Context, *Record) { return ctx, &Record{trace.Of(ctx)} }

// Of returns those of the calls that an output rests on.
func (r *Record) Of(output string, all []trace.Call) []trace.Call {
	if r == nil {
		return all
	}
	return all[:min(len(all), len(r.trace.CallsOf(output)))]
}
