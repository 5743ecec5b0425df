package records

import (
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ID returns a value as an id: text without the spaces round it, and never empty.
func (r *Row) ID(v Value, what string) string {
	id := r.textAsID(r.Text(v, what), what)
	if v.Kind == Number {
		return Whole(id)
	}
	return id
}

func (r *Row) textAsID(text, what string) string {
	id := strings.TrimSpace(text)
	r.reader.CheckID(r.Line, id, what)
	return id
}

// CheckID refuses the file if an id on one of its lines is empty or damaged.
func (r *Reader) CheckID(line int, id, what string) {
	switch {
	case id == "":
		r.Failf(line, "%s is empty", what)
	case IsRounded(id):
		r.Failf(line, "%s is %s, a long number that has been rounded: export the ids as text", what, id)
	}
}

// IsRounded recognises 1.2346E+18, which is what spreadsheets make of long ids.
func IsRounded(id string) bool {
	return len(id) >= 6 && (id[1] == '.' || id[1] == ',') && hasExponent(id)
}

func hasExponent(id string) bool {
	digits, exponent, found := strings.Cut(strings.ToLower(id[2:]), "e+")
	return found && IsDigits(id[:1]) && IsDigits(digits) && IsDigits(exponent)
}

// Whole turns "26.0", as data frames write whole numbers, into "26". It leaves other texts alone.
func Whole(text string) string {
	if digits, found := strings.CutSuffix(text, ".0"); found && IsDigits(strings.TrimPrefix(digits, "-")) {
		return digits
	}
	return text
}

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

// Places maps ids to their places in a list, and finds an id however a file spells it.
type Places map[string]int

// PlacesOf returns the places of a list of ids.
func PlacesOf(ids []string) Places {
	p := make(Places, len(ids))
	for i, id := range ids {
		p[id] = i
	}
	for i, id := range ids { // a data frame writes the id 11 as 11.0
		whole := Whole(id)
		if _, taken := p[whole]; !taken {
			p[whole] = i
		}
	}
	return p
}

// Find looks for an id as written, then unescaped, then without a final ".0".
func (p Places) Find(id string) (int, bool) {
	for _, spelling := range []string{id, UnescapeID(id), Whole(id)} {
		if i, ok := p[spelling]; ok {
			return i, true
		}
	}
	return 0, false
}

// Order returns the places of some ids, or nil unless each has one of its own.
func (p Places) Order(ids []string) []int {
	order, taken := make([]int, len(ids)), map[int]bool{}
	for k, id := range ids {
		i, ok := p.Find(id)
		if !ok || taken[i] {
			return nil
		}
		order[k], taken[i] = i, true
	}
	return order
}

// An IDStyle says how a file writes its ids. It is a set of the kinds below.
type IDStyle uint8

const (
	shortIDs   IDStyle = 1 << iota // 11
	longIDs                        // 1500
	floatIDs                       // 11.0, as a data frame writes it
	groupedIDs                     // 1,500, as a spreadsheet may show it
	otherIDs

	wholeIDs = shortIDs | longIDs
)

const thousandsMarks = ",.' \u00a0\u202f"

var groupedID = regexp.MustCompile(`^[1-9]\d{0,2}(?:[` + thousandsMarks + `]\d{3})+$`)

func ungroup(id string) string {
	return strings.Join(strings.FieldsFunc(id, func(r rune) bool { return strings.ContainsRune(thousandsMarks, r) }), "")
}

// Add notes the kind of one id.
func (n *IDStyle) Add(id string) {
	switch {
	case *n&otherIDs != 0:
	case IsDigits(id) && len(id) <= 3:
		*n |= shortIDs
	case IsDigits(id):
		*n |= longIDs
	case Whole(id) != id:
		*n |= floatIDs
	case groupedID.MatchString(id):
		*n |= groupedIDs
	default:
		*n |= otherIDs
	}
}

func (n IDStyle) isWhole() bool { return n != 0 && n&^wholeIDs == 0 }

// MayYetRespell reports whether, with further ids, one of the two styles could be respelled into the other.
func (n IDStyle) MayYetRespell(other IDStyle) bool {
	for further := range otherIDs {
		if (n|further).Into(other) != nil || other.Into(n|further) != nil {
			return true
		}
	}
	return false
}

// Into returns a function that respells ids in the style of another file, or nil. All the ids of
// each file must be of one kind, since otherwise 11.0 may be a passage of document 11.
func (n IDStyle) Into(other IDStyle) func(string) string {
	switch {
	case n == floatIDs && other.isWhole():
		return Whole
	case n&^shortIDs == groupedIDs && other.isWhole():
		return ungroup
	case n.isWhole() && other == floatIDs:
		return func(id string) string { return id + ".0" }
	}
	return nil
}
