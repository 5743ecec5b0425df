// Package table renders a table for a terminal, Markdown, LaTeX or CSV, with one file for each format.
//
// A Table holds plain text and knows nothing of results. Each format escapes
// that text itself, so whatever builds a table never thinks about markup.
package table

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A Table is rows of entries under a title, with notes below.
type Table struct {
	Title   string
	Columns []Column
	Groups  []Group
	Notes   []string

	// Remarks are notes too long for a terminal or a paper. Markdown has them.
	Remarks []string
}

// A Column is a heading, and how the entries under it are set.
type Column struct {
	Heading string
	Kind    Kind

	// Over holds headings above this one, outermost first. Each spans the
	// neighbouring columns that have it too.
	Over []string
}

// A Kind is what a column holds.
type Kind int

// The kinds of column. Stubs come first, and are repeated in each part of a
// table that is too wide for a page.
const (
	Stub   Kind = iota // text that names the row
	Text               // other text
	Score              // a value with a detail, set flush left so that values line up
	Number             // set flush right
)

// A Group is rows that are compared with each other.
type Group []Row

// A Row has an entry for each column.
type Row []Entry

// An Entry is one value in a table.
type Entry struct {
	Text   string
	Mark   string // follows the text, raised where that can be done; a note explains it
	Detail string // follows the text, in smaller type where there is any
	Best   bool
}

func (t *Table) rows() Group { return slices.Concat(t.Groups...) }

// notes returns the notes, after one that says what marks a best entry.
func (t *Table) notes(mark string) []string {
	isBest := func(e Entry) bool { return e.Best }
	if !slices.ContainsFunc(t.rows(), func(row Row) bool { return slices.ContainsFunc(row, isBest) }) {
		return t.Notes
	}
	return append([]string{mark + " marks the best value on each dataset and split."}, t.Notes...)
}

// levels returns the number of rows of headings above the columns' own.
func (t *Table) levels() int {
	levels := 0
	for _, column := range t.Columns {
		levels = max(levels, len(column.Over))
	}
	return levels
}

// spanned returns the column's headings from the outermost down to a level, or
// nil if it has none there. Short stacks of headings stand at the bottom.
func (t *Table) spanned(column, level int) []string {
	over := t.Columns[column].Over
	if end := level + 1 - (t.levels() - len(over)); end > 0 {
		return over[:end]
	}
	return nil
}

// fullHeading is the heading with those over it, for formats with one row of them.
func (c Column) fullHeading() string { return join(append(slices.Clone(c.Over), c.Heading)...) }

// indents returns a function that lines up the decimal points of a Score column. It gives
// the number of digits by which an entry's whole part is shorter than the longest one there.
func (t *Table) indents() func(column int, e Entry) int {
	whole := func(e Entry) int {
		return utf8.RuneCountInString(strings.TrimSuffix(e.Text, strings.TrimLeft(e.Text, "+−0123456789")))
	}
	longest := make([]int, len(t.Columns))
	for _, row := range t.rows() {
		for i, entry := range row {
			longest[i] = max(longest[i], whole(entry))
		}
	}
	return func(column int, e Entry) int {
		if t.Columns[column].Kind != Score || whole(e) == 0 {
			return 0
		}
		return longest[column] - whole(e)
	}
}

// join puts a space between the parts that are not empty.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
