// Package table renders a table, with one file for each format.
//
// A Table holds plain text and knows nothing of results. Each format escapes
// that text itself, so whatever builds a table never thinks about markup.
package table

import (
	"slices"
	"strings"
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

// join puts a space between the parts that are not empty.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
