// Package justify holds the methods that explain a verdict on a claim.
package justify

import "github.com/claimgrid/claimgrid/runners"

// Builtins returns the task's methods.
func Builtins() []runners.Definition { return nil }
