// Package records reads a file of rows with named fields, whatever it is: a
// table with commas, semicolons or tabs, lines of fields with spaces between
// them, a JSON array, JSON Lines, a JSON object from id to value, TREC's topics
// or documents, a Parquet file, or a sheet of a workbook.
//
// The content decides which of these a file is. Names match whatever their case and spacing. A row
// is never dropped: what does not fit is refused with its line.
package records

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
)

// The limits on one record.
const (
	MaxRecord  = 16 << 20 // bytes
	MaxColumns = 10_000
	MaxValues  = 1_000_000 // JSON values
	MaxDepth   = 64        // JSON nesting
)

// MaxRows is the most rows of a file that is held in memory, as a split or a prediction file is.
const MaxRows = 2_000_000

// MaxBlanks is the most blank rows in a row. A spreadsheet may save a million.
const MaxBlanks = 2_000_000

// window is how far the reader looks ahead to learn a file's dialect.
const window = 1 << 20

// The names that a JSON file's rows get when they are not objects.
const (
	IDName    = "id"    // the key of a top-level object's member
	ValueName = "value" // that member's value, or an array's element
)

// A Layout tells a reader what to look for.
type Layout struct {
	// Header reports whether some folded names are this file's header.
	Header func(names []string) bool
	// Wanted completes "no header row with", as in `a column "claim"`.
	Wanted string

	// Headerless, if set, is given the first row of a table in which Header
	// matched nothing, and the row below if there is one. It returns names for
	// the columns or nil, and whether the first row is a header after all.
	Headerless func(first, second []string) (names []string, header bool)

	// Spaced, if set, allows TREC's lines: fields between spaces, and comments
	// after #. It returns the names of a line's fields, or nil if it is no record.
	Spaced func(fields []string) []string

	Lines    string // if set, a file that fits nothing else has one value a line, under this name
	Pairs    bool   // a lone JSON object whose keys fail Header maps ids to values
	Texts    bool   // the file may be TREC's topics or documents, or lines of an id, a space and a text
	Quoting  Quoting
	Encoding textfile.Encoding
	Sheet    Sheet
}

// A Reader yields the rows of one file. Its first error sticks, as in
// bufio.Scanner, and that includes those that rows report.
type Reader struct {
	Name string // for messages

	// Unit is what Row.Line counts: "line", "row" in Parquet or a workbook, or "record" in JSON that is all on one line.
	Unit string
	// Header is the names of a table's columns. It is nil for JSON.
	Header []string
	// Headerless is set when the file itself does not name its fields.
	Headerless bool
	// Typed is set when the file has a schema, so that its header is no guess.
	Typed bool
	// Stated is the number of rows, up to one past MaxRows, if the file gives it in advance.
	Stated int
	// Classes has, by folded name, the columns of numbers that are read as the names of those classes.
	Classes map[string][]string
	// Pairs is set when the rows are the members of one JSON object.
	Pairs bool
	// Main is the field that holds a row's text, if the kind of file fixes one: a TREC topic's title.
	Main Field
	// Blanks counts the blank rows since the last row, or since the header.
	Blanks int
	// Swallowed counts the rows with a quoted cell that seems to hold other rows.
	Swallowed Tally
	// MixedQuoting is set once a cell is read as CSV quoting in a file whose other quotes are text.
	MixedQuoting bool

	layout   Layout
	in       *bufio.Reader
	file     *textfile.File
	next     func(*Row) bool
	lines    *table // set if the rows are TREC's lines
	row      Row
	peeked   bool
	nested   bool  // the file is one JSON object, with lists or objects in it
	short    Tally // rows that lack their last cells; asking for one of those cells refuses the file
	err      error
	warnings []string
}

// Open opens the file at path, which messages call name, and finds its header.
func Open(name, path string, layout Layout) (*Reader, error) {
	file, err := textfile.OpenTable(name, path, layout.Encoding)
	if err != nil {
		return nil, err
	}
	var r *Reader
	switch file.Kind {
	case textfile.Parquet:
		r = newBinaryReader(file, layout, openParquet)
	case textfile.Workbook:
		r = newBinaryReader(file, layout, openWorkbook)
	default:
		r = newReader(file.Name, file, layout)
	}
	if r.err != nil {
		file.Close()
		return nil, r.err
	}
	r.file = file
	return r, nil
}

func newReader(name string, text io.Reader, layout Layout) *Reader {
	r := &Reader{Name: name, Unit: "line", layout: layout, in: bufio.NewReaderSize(text, window)}
	r.row.reader = r
	head, whole := r.ahead()
	switch {
	case r.err != nil:
	case whole && IsBlank(head):
		r.err = fault.Inputf("%s is empty", name)
	case layout.Texts && firstRecord.MatchString(head):
		r.next = newTaggedRows(r, head).next
	case isJSON(name, head):
		r.next = newJSONRows(r, head).next
	default:
		r.next = findTable(r, head, whole).next
	}
	return r
}

// ahead returns the text ahead, and whether that is all of it.
func (r *Reader) ahead() (text string, whole bool) {
	ahead, err := r.in.Peek(window)
	r.readFailed(err)
	return string(ahead), err != nil
}

func (r *Reader) readFailed(err error) {
	if err != nil && !errors.Is(err, io.EOF) && r.err == nil {
		r.err = err
	}
}

// Rows yields each row until the first error. A row is valid only until the
// next; the strings taken from it stay valid.
func (r *Reader) Rows() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		for row := r.Peek(); row != nil; row = r.Peek() {
			r.peeked = false
			if !yield(row) {
				return
			}
			r.Blanks = 0
		}
	}
}

// Peek returns the row that Rows will yield next, or nil.
func (r *Reader) Peek() *Row {
	if !r.peeked && r.err == nil {
		r.peeked = r.next(&r.row)
	}
	if !r.peeked || r.err != nil {
		return nil
	}
	return &r.row
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// End is called after the last row, with the number of rows that the caller has kept.
// It returns the first error, refuses a file without rows, and warns of damaged rows.
func (r *Reader) End(rows int) error {
	if r.err != nil {
		return r.err
	}
	if rows == 0 {
		return fault.Inputf("%s has no rows", r.Name)
	}
	r.Swallowed.Warn(r, "the file looks damaged, so use another copy if there is one: "+
		"rows with a quoted cell that has swallowed other rows")
	r.short.Warn(r, "rows that lack their last cells, which are not used")
	return nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

// Warnings returns what was odd in the rows read so far.
func (r *Reader) Warnings() []string { return slices.Clone(r.warnings) }

// Warnf adds a warning about the file.
func (r *Reader) Warnf(format string, args ...any) {
	r.warnings = append(r.warnings, r.Name+": "+fmt.Sprintf(format, args...))
}

// Failf refuses the file because of a line, unless it is refused already.
func (r *Reader) Failf(line int, format string, args ...any) {
	if r.err == nil {
		r.err = fault.Inputf("%s: %s %d: %w", r.Name, r.Unit, line, fmt.Errorf(format, args...))
	}
}
