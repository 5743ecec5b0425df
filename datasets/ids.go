package datasets

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/claimgrid/claimgrid/datasets/records"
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

// places maps ids to their places in a list.
type places map[string]int

func placesOf(ids []string) places {
	p := make(places, len(ids))
	for i, id := range ids {
		p[id] = i
	}
	for i, id := range ids { // a data frame writes the id 11 as 11.0
		whole := records.Whole(id)
		if _, taken := p[whole]; !taken {
			p[whole] = i
		}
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

// order returns the places of some ids, or nil unless each has one of its own.
func (p places) order(ids []string) []int {
	order, taken := make([]int, len(ids)), map[int]bool{}
	for k, id := range ids {
		i, ok := p.find(id)
		if !ok || taken[i] {
			return nil
		}
		order[k], taken[i] = i, true
	}
	return order
}

// countsFrom reports whether ids are first, first + 1 and so on.
func countsFrom(first int, ids []string) bool {
	for i, id := range ids {
		if records.Whole(id) != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// A numbering says how a file writes its document ids: a set of the kinds below.
type numbering uint8

const (
	wholeIDs numbering = 1 << iota // 11
	floatIDs                       // 11.0, as a data frame writes it
	otherIDs
)

func (n *numbering) add(id string) {
	switch {
	case *n&otherIDs != 0:
	case records.IsDigits(id):
		*n |= wholeIDs
	case records.Whole(id) != id:
		*n |= floatIDs
	default:
		*n |= otherIDs
	}
}

// into returns what respells ids as another file has them, or nil. It takes
// every id of each file to agree, since otherwise 11.0 may be a passage of document 11.
func (n numbering) into(other numbering) func(string) string {
	switch {
	case n == floatIDs && other == wholeIDs:
		return records.Whole
	case n == wholeIDs && other == floatIDs:
		return func(id string) string { return id + ".0" }
	}
	return nil
}

func (s *Split) ids() []string {
	ids := make([]string, len(s.Items))
	for i, item := range s.Items {
		ids[i] = item.Input.ID
	}
	return ids
}

func (s *Split) warnf(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}
