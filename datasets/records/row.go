package records

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Kind is the type of a value. A table's cells are all String.
type Kind int

// The kinds of value.
const (
	Missing Kind = iota
	Null
	String
	Number
	Bool
	List
	Object
	Binary // bytes in a Parquet file that are not UTF-8
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "text", "a number", "a boolean", "a list", "an object", "bytes that are not UTF-8"}[k]
}

// A Value is a cell or a JSON value.
type Value struct {
	Kind  Kind
	Text  string   // a number is kept as it was written, so a long id loses no digit
	Items []Value  // of a list or an object
	Keys  []string // of an object, as written
}

// A Row is one record. Its getters take a field's names in order of
// preference, and refuse the file when the value is not of the kind asked for.
type Row struct {
	Line   int      // where it starts, from 1, in the reader's Unit
	Names  []string // as written
	Folded []string
	Values []Value

	reader *Reader
	lacks  int // how many of the last Values have no cell in the file
}

// Fold reduces a name to what tells it from others: "Body ID", "body_id" and
// "BodyId" are one name.
func Fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

// FoldAll folds each of names.
func FoldAll(names []string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = Fold(name)
	}
	return folded
}

// A Field is the names under which a column may stand, in order of preference. A name may be a path: see path.go.
type Field struct {
	names, folded []string
	hasPath       bool
}

// Named returns the field with these names.
func Named(names ...string) Field {
	return Field{names, FoldAll(names), slices.ContainsFunc(names, isPath)}
}

// Or returns a field with the names of f and then those of other.
func (f Field) Or(other Field) Field { return Named(slices.Concat(f.names, other.names)...) }

// Has reports whether a folded name is one of the field's.
func (f Field) Has(folded string) bool { return slices.Contains(f.folded, folded) }

// In reports whether the field is among some folded names.
func (f Field) In(folded []string) bool { return slices.ContainsFunc(folded, f.Has) }

// Names returns all the field's names.
func (f Field) Names() []string { return f.names }

// Name returns the field's first name.
func (f Field) Name() string {
	if len(f.names) == 0 {
		return ""
	}
	return f.names[0]
}

// String quotes the field's first name.
func (f Field) String() string { return strconv.Quote(f.Name()) }

// Failf refuses the file because of this row.
func (r *Row) Failf(format string, args ...any) { r.reader.Failf(r.Line, format, args...) }

// Repeats refuses the file because this row has the id of the one on an earlier line.
func (r *Row) Repeats(id string, line int) {
	r.Failf("the id %s is also that of %s %d: ids must be distinct", Quote(id), r.reader.Unit, line)
}

// CheckCount refuses the file if MaxRows rows are held already, or if it states that it has more.
func (r *Row) CheckCount(held int) {
	if held == MaxRows || r.reader.Stated > MaxRows {
		r.Failf("there are more than %d rows, which is the limit: split the file", MaxRows)
	}
}

// Index returns the place of a field in the row, or -1.
func (r *Row) Index(field Field) int {
	for _, name := range field.folded {
		if i := slices.Index(r.Folded, name); i >= 0 {
			if slices.Contains(r.Folded[i+1:], name) {
				r.Failf("two fields are named %q: rename or remove one", r.Names[i])
			}
			if i >= len(r.Values)-r.lacks {
				r.NeedAll()
			}
			return i
		}
	}
	return -1
}

// NeedAll refuses the file if this row lacks its last cells.
func (r *Row) NeedAll() {
	if r.lacks > 0 {
		r.failWidth(len(r.Values) - r.lacks)
	}
}

func (r *Row) failWidth(cells int) {
	names := r.Names[:used(r.Names)]
	cure := "is the row cut short, or is a line break left outside quotes?"
	if cells > len(names) {
		cure = "put quotes round a text that holds the delimiter"
	}
	r.Failf("the table has %d columns (%s) and this row has %d: %s", len(names), Listed(names), cells, cure)
}

// Get returns the value of a field, whose Kind is Missing if there is none.
func (r *Row) Get(field Field) Value {
	if i, rest := r.locate(field); i >= 0 {
		return r.follow(r.Values[i], rest, field)
	}
	return Value{}
}

// Need is Get for a field that must be there.
func (r *Row) Need(field Field) Value {
	v := r.Get(field)
	if v.Kind == Missing {
		names := r.Names
		if i := r.Column(field); i >= 0 {
			names = r.Nested(r.Values[i]).TextPaths(r.Names[i])
		}
		r.Failf("there is no field %v (the record has %s)%s", field, Listed(names), r.reader.loneObjectCure())
	}
	return v
}

// Within returns an object in this row as a row of its own.
func (r *Row) Within(v Value, what string) *Row {
	if v = r.Nested(v); v.Kind != Object {
		r.Failf("%s is %v, not an object%s", what, v.Kind, printingCure(v))
		v = Value{}
	}
	return &Row{Line: r.Line, Names: v.Keys, Folded: FoldAll(v.Keys), Values: v.Items, reader: r.reader}
}

// Text returns a single value as text. Null and a missing value are empty.
func (r *Row) Text(v Value, what string) string {
	if v.Kind >= List {
		r.Failf("%s is %v, not text%s", what, v.Kind, r.reader.loneObjectCure())
	}
	return v.Text
}

// Prose is Text that also takes a list of sentences, which it joins with spaces.
func (r *Row) Prose(v Value, what string) string {
	if v.Kind != List {
		return r.Text(v, what)
	}
	parts := make([]string, len(v.Items))
	for i, item := range v.Items {
		parts[i] = r.Text(item, "a part of "+what)
	}
	return strings.Join(parts, " ")
}

// List returns the elements of a list. Null and a missing value have none.
func (r *Row) List(v Value, what string) []Value {
	if v = r.wantNested(v); v.Kind > Null && v.Kind != List {
		r.Failf("%s is %v, not a list%s", what, v.Kind, printingCure(v))
		return nil
	}
	return v.Items
}

// Quote quotes a user's text for a message, cut to a length that fits one.
func Quote(text string) string {
	const most = 60
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text[:min(len(text), most*utf8.UTFMax)])[:most]) + "…"
	}
	return strconv.Quote(text)
}

// Listed quotes some names for a message.
func Listed(names []string) string {
	const most = 12
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// IsBlank reports whether text is empty or all white space.
func IsBlank(text string) bool { return strings.TrimSpace(text) == "" }
