// Package slug makes names that are safe in a path on any file system.
package slug

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxLength = 80

// Make keeps the ASCII letters and digits of text, in lower case and without
// accents, and joins its words with hyphens. A point between digits stays.
// It returns fallback if nothing is left.
func Make(text, fallback string) string {
	runes := []rune(norm.NFD.String(strings.ToLower(text)))
	digit := func(i int) bool { return i >= 0 && i < len(runes) && '0' <= runes[i] && runes[i] <= '9' }
	var kept strings.Builder
	for i, r := range runes {
		switch {
		case 'a' <= r && r <= 'z', digit(i), r == '.' && digit(i-1) && digit(i+1):
			kept.WriteRune(r)
		case !unicode.IsMark(r):
			kept.WriteByte(' ')
		}
	}
	slug := strings.Join(strings.Fields(kept.String()), "-")
	return cmp.Or(strings.TrimRight(slug[:min(len(slug), maxLength)], "-."), fallback)
}
