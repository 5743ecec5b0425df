// Package printable makes text from data, configs and models safe to show.
package printable

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns text as one line of valid UTF-8 that cannot steer what displays
// it. Tabs and line breaks become spaces. Other control characters, and the
// marks that reverse the direction of what follows, are spelled out: \u001b.
func Line(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, steers) {
		return text
	}
	var line strings.Builder
	for _, r := range text {
		switch {
		case !steers(r):
			line.WriteRune(r)
		case unicode.IsSpace(r):
			line.WriteByte(' ')
		default:
			fmt.Fprintf(&line, `\u%04x`, r)
		}
	}
	return line.String()
}

// steers includes U+FFFE and U+FFFF, which XML forbids.
func steers(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 &&
		(unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF)
}
