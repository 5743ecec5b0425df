// Package slug makes names that are safe in a path on any file system.
package slug

import (
	"cmp"
	"fmt"
	"hash/crc32"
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

// Distinct is Make with a hash of text added if it has letters beyond ASCII, so
// that names in other scripts do not all become one.
func Distinct(text string) string {
	slug := Make(text, "run")
	if len(text) > maxLength || strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		slug += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(text)))
	}
	return slug
}
