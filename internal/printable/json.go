package printable

import (
	"fmt"
	"io"
	"unicode/utf8"
)

// JSON returns a writer that passes JSON on to w with the same value, but with
// the characters that Line spells out written as escapes. A JSON encoder does
// that only for those below the space.
func JSON(w io.Writer) io.Writer { return &jsonWriter{w: w} }

type jsonWriter struct {
	w       io.Writer
	partial []byte // the first bytes of a character that the last write ended in
}

func (j *jsonWriter) Write(p []byte) (int, error) {
	rest := append(j.partial, p...)
	escaped := make([]byte, 0, len(rest))
	for utf8.FullRune(rest) {
		r, size := utf8.DecodeRune(rest)
		if r > '~' && steers(r) { // in JSON, only a string can hold these
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
		rest = rest[size:]
	}
	j.partial = rest
	if _, err := j.w.Write(escaped); err != nil {
		return 0, err
	}
	return len(p), nil
}
