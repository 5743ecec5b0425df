// Package checks holds the scores that need a model or a user's program. The models are asked
// whether a text is faithful to its source, which word overlap can't tell: METEOR barely moves
// when a number or a verb is reversed.
package checks

import "github.com/claimgrid/claimgrid/runners"

// Builtins returns the checks that come with claimgrid.
func Builtins() []runners.CheckDefinition {
	return []runners.CheckDefinition{inferenceCheck(), judgeCheck(), commandCheck()}
}
