// Package suggest words the error for a name that is not among the valid ones.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

// Unknown returns an error such as `unknown method "bm52" (did you mean "bm25"?)`.
// When no valid name is near, it lists them.
func Unknown(what, name string, valid []string) error {
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q (there is none to choose from)", what, name)
	}
	valid = slices.Compact(slices.Sorted(slices.Values(valid)))
	if near, ok := Nearest(name, valid); ok {
		return fmt.Errorf("unknown %s %q (did you mean %q?)", what, name, near)
	}
	return fmt.Errorf("unknown %s %q (choose from %s)", what, name, strings.Join(valid, ", "))
}

// Nearest returns the valid name that is fewest edits from name, if they are
// few enough for a slip of the hand.
func Nearest(name string, valid []string) (string, bool) {
	typed := []rune(strings.ToLower(name))
	best, fewest := "", max(1, (len(typed)+1)/3)+1
	for _, candidate := range valid {
		if d := edits(typed, []rune(strings.ToLower(candidate))); d < fewest {
			best, fewest = candidate, d
		}
	}
	return best, best != ""
}

// edits counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func edits(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitute := last[j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			row[j] = min(substitute, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
