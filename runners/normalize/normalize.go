// Package normalize holds the methods that turn a post into the claim it makes.
package normalize

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/prompting"
)

// Builtins returns the task's methods.
func Builtins() []runners.Definition {
	own := []runners.Definition{copyMethod(), nearestMethod(), directMethod(), reflectMethod()}
	return append(own, prompting.Shorthands(datasets.Normalize)...)
}
