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
			trace.Guess(ctx)
			return broken
		}
		return nil
	})
	trace.AddCalls(ctx, trace.Call{Step: "after"})

	var steps []string
	for _, call := range got.Calls {
		steps = append(steps, call.Step+" "+strconv.FormatBool(call.Guessed))
	}
	if want := []string{"0 false", "1 false", "2 false", "after true"}; !slices.Equal(steps, want) {
		t.Errorf("calls %q, want %q", steps, want)
	}
	if got.Counts["repairs"] != 3 || len(got.Warnings) != 1 {
		t.Errorf("counts %v, warnings %q", got.Counts, got.Warnings)
	}
	if !slices.Equal(errs, []error{nil, broken, nil}) {
		t.Errorf("errors %v", errs)
	}
}
