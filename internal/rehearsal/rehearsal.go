// Package rehearsal marks an item that is run only for the shared work that it
// sets off, such as an index or a training. Its own model calls are not made.
// Stages have a context of their own, so theirs are.
package rehearsal

import "context"

type mark struct{}

// Begin returns the context of an item that is rehearsed.
func Begin(ctx context.Context) context.Context { return context.WithValue(ctx, mark{}, true) }

// In reports whether ctx comes from Begin.
func In(ctx context.Context) bool { return ctx.Value(mark{}) != nil }
