// Package verify holds the methods that give a claim a verdict.
package verify

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/prompting"
)

// Builtins returns the task's methods.
func Builtins() []runners.Definition {
	return append([]runners.Definition{majorityMethod(), nearestMethod(), directMethod()}, prompting.Shorthands(datasets.Verify)...)
}
