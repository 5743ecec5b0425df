package trace_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/claimgrid/claimgrid/trace"
)

func TestParallelRecordsInIndexOrder(t *testing.T) {
	ctx, got := trace.Start(t.Context())
	turns := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	close(turns[3])
	broken := errors.New("broken")
	errs := trace.Parallel(ctx, 3, func(ctx context.Context, i int) error {
		<-turns[i+1] // the last branch ends first
		defer close(turns[i])
		trace.AddCalls(ctx, trace.Call{Step: strconv.Itoa(i)})
		trace.Count(ctx, "repairs", i)
		trace.Warn(ctx, "same for all")
		if i == 1 {
			return broken
		}
		return nil
	})
	trace.AddCalls(ctx, trace.Call{Step: "after"})

	var steps []string
	for _, call := range got.Calls {
		steps = append(steps, call.Step)
	}
	if want := []string{"0", "1", "2", "after"}; !slices.Equal(steps, want) {
		t.Errorf("calls %q, want %q", steps, want)
	}
	if got.Counts["repairs"] != 3 || len(got.Warnings) != 1 {
		t.Errorf("counts %v, warnings %q", got.Counts, got.Warnings)
	}
	if !slices.Equal(errs, []error{nil, broken, nil}) {
		t.Errorf("errors %v", errs)
	}
}

func TestAnOutputRestsOnTheCallsBeforeItsFirstEnd(t *testing.T) {
	ctx, got := trace.Start(t.Context())
	trace.AddCalls(ctx, trace.Call{Step: "search"})
	trace.Parallel(ctx, 2, func(ctx context.Context, _ int) error {
		trace.AddCalls(ctx, trace.Call{Step: "draft"})
		trace.EndOutput(ctx, "drafted")
		trace.AddCalls(ctx, trace.Call{Step: "revise"})
		return nil
	})
	if drafted, all := got.CallsOf("drafted"), got.CallsOf("other"); len(drafted) != 2 || drafted[1].Step != "draft" || len(all) != 5 {
		t.Errorf("the ended output has %v, and another %v", drafted, all)
	}
}
