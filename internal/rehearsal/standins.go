package rehearsal

import "context"

type standInMark struct{}

// WithStandIns returns the context of an item that a plan runs on rows which are
// not prepared yet. A cached reply then says nothing of the steps that follow it.
func WithStandIns(ctx context.Context) context.Context {
	return context.WithValue(ctx, standInMark{}, true)
}

// HasStandIns reports whether ctx comes from WithStandIns.
func HasStandIns(ctx context.Context) bool { return ctx.Value(standInMark{}) != nil }
