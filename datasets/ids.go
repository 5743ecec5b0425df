package datasets

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/datasets/internal/records"
)

// UnescapeID restores the white space that a TREC run writes as %20, %09 and
// the like. Any other % stays as it is.
func UnescapeID(id string) string {
	if !strings.Contains(id, "%") {
		return id
	}
	var plain strings.Builder
	for id != "" {
		space, size := escapedSpace(id)
		if size == 0 {
			space, size = []byte{id[0]}, 1
		}
		plain.Write(space)
		id = id[size:]
	}
	return plain.String()
}

// escapedSpace decodes the white space that text starts with, and returns the bytes it took.
func escapedSpace(text string) (space []byte, size int) {
	for ; !utf8.FullRune(space) && len(text) >= size+3 && text[size] == '%'; size += 3 {
		b, err := hex.DecodeString(text[size+1 : size+3])
		if err != nil {
			break
		}
		space = append(space, b...)
	}
	if r, _ := utf8.DecodeRune(space); !unicode.IsSpace(r) {
		return nil, 0
	}
	return space, size
}

// places maps the ids of a split to their places in it.
type places map[string]int

func placesOf(split *Split) places {
	p := make(places, len(split.Items))
	for i, item := range split.Items {
		p[item.Input.ID] = i
	}
	return p
}

// find looks for an id as written, then unescaped, then without a final ".0".
func (p places) find(id string) (int, bool) {
	for _, spelling := range []string{id, UnescapeID(id), records.Whole(id)} {
		if i, ok := p[spelling]; ok {
			return i, true
		}
	}
	return 0, false
}

func (s *Split) warnf(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}
