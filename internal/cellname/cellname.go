// Package cellname carries the name of an item's cell to the models that the item calls.
package cellname

import "context"

type contextKey struct{}

// With returns the context of an item of the named cell.
func With(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, contextKey{}, name)
}

// In returns the name that With was given, or "" for work that belongs to no cell.
func In(ctx context.Context) string {
	name, _ := ctx.Value(contextKey{}).(string)
	return name
}
