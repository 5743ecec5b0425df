package trace

import (
	"context"
	"maps"
	"slices"
)

type stageKey struct{}

// InStage returns a context whose calls and warnings are marked as those of some shared work.
// All shared work records into one trace, and the marks say which cells rest on which part of it.
func InStage(ctx context.Context, stage string) context.Context {
	return context.WithValue(ctx, stageKey{}, stage)
}

func stageOf(ctx context.Context) string {
	stage, _ := ctx.Value(stageKey{}).(string)
	return stage
}

func (t *Trace) noteWarned(warning, stage string) {
	if t.warned == nil {
		t.warned = map[string]map[string]bool{}
	}
	if t.warned[warning] == nil {
		t.warned[warning] = map[string]bool{}
	}
	t.warned[warning][stage] = true
}

// StagesThatWarned returns the stages that gave a warning. An empty name stands for work outside any.
func (t *Trace) StagesThatWarned(warning string) []string {
	return slices.Sorted(maps.Keys(t.warned[warning]))
}
