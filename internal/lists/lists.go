// Package lists builds short lists, such as those of warnings and headings.
package lists

import (
	"slices"
	"strings"
)

// AppendNew appends the values that the list lacks.
func AppendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// Distinct returns the values in their order, each once. It suits lists that are too long for AppendNew.
func Distinct[T comparable](values []T) (kept []T) {
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			kept, seen[value] = append(kept, value), true
		}
	}
	return kept
}

// JoinSome joins the parts that are not empty.
func JoinSome(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
