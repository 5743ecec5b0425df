package records

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A table yields the rows below a header.
type table struct {
	splitter
	reader  *Reader
	start   start
	folded  []string
	least   int  // cells that a row must have: a delimiter at the header's end adds no column
	settled bool // it is known what a quote means
	mixed   bool // quotes are text, except in a cell that only a CSV writer can have made
	above   int  // the cells of the row above
}

func newTable(r *Reader, at start) *table {
	t := &table{reader: r, start: at, folded: FoldAll(at.names), least: used(at.names)}
	t.splitter = splitter{in: r.in, delimiter: at.delimiter, padded: at.padded, literal: r.layout.Quoting == None}
	// Only where text rarely holds the delimiter is a file written without quoting.
	mayBeLiteral := at.delimiter == '\t' || at.delimiter == oneColumn && r.layout.Lines != ""
	t.settled = r.layout.Quoting == None || r.layout.Quoting == Standard || !mayBeLiteral
	return t
}

func (t *table) skipLine() string {
	line, err := t.readLine()
	t.failed(t.line+1, err)
	return line
}

func (t *table) skipTitle(lines int) {
	var title []string
	for range lines {
		line := strings.Trim(t.skipLine(), delimiters+` "`)
		if line != "" && !strings.EqualFold(line, "sep=") { // Excel's note of the delimiter
			title = append(title, line)
		}
	}
	if title != nil {
		t.reader.Warnf("the table starts on line %d, and what stands above it is skipped as a title: %s", lines+1, Listed(title))
	}
}

// failed records an error, and reports whether there was one or the file ended.
func (t *table) failed(line int, err error) bool {
	switch {
	case err == nil:
		return false
	case errors.Is(err, io.EOF), fault.IsInput(err):
		t.reader.readFailed(err)
	case t.delimiter == '\t' && t.reader.layout.Quoting == Auto && (errors.Is(err, errAfterQuote) || errors.Is(err, errUnclosed)):
		t.reader.Failf(line, `%w. If quotes in this file are text, set quoting = "none"`, err)
	default:
		t.reader.Failf(line, "%w", err)
	}
	return true
}

func (t *table) next(row *Row) bool {
	for skipped := 0; ; skipped++ {
		if row.Line = t.line + 1; skipped > MaxBlanks {
			t.reader.Failf(row.Line, "more than %d blank rows follow each other, which is the limit: remove them", MaxBlanks)
			return false
		}
		line, err := t.readLine()
		if t.failed(row.Line, err) {
			return false
		}
		if t.delimiter == spaces && !t.start.header {
			if t.spacedRow(row, line) {
				return true
			}
			continue
		}
		if !t.settled && (strings.HasPrefix(line, `"`) || t.delimiter == '\t' && strings.Contains(line, "\t\"")) {
			t.settleQuoting(line)
		}
		if t.failed(row.Line, t.split(line)) {
			return false
		}
		if t.mixed && unquoteDoubled(t.cells) {
			t.reader.MixedQuoting = true
		}
		// In one column, "" is how a writer says that a value is empty.
		if used(t.cells) == 0 && (t.delimiter != oneColumn || IsBlank(line)) {
			t.reader.Blanks++
			continue
		}
		row.set(t.start.names, t.folded, t.cells)
		t.check(row)
		t.above = len(t.cells)
		return true
	}
}

func (r *Row) set(names, folded, cells []string) {
	r.Names, r.Folded, r.Values, r.lacks = names, folded, r.Values[:0], 0
	for i := range names {
		cell := Value{Kind: String}
		if i < len(cells) {
			cell.Text = cells[i]
		}
		r.Values = append(r.Values, cell)
	}
}

// spacedRow fills row from a TREC line, and reports false if it is blank or a comment.
func (t *table) spacedRow(row *Row, line string) bool {
	names := t.splitFields(line, t.reader.layout.Spaced)
	if len(t.cells) == 0 || isComment(t.cells, names) {
		return false
	}
	if len(names) != len(t.start.names) {
		row.Failf("%s is not a line of the %d fields %s", Quote(line), len(t.start.names), strings.Join(t.start.names, ", "))
	}
	row.set(t.start.names, t.folded, t.cells)
	return true
}

func (t *table) fits(cells []string) bool {
	return len(cells) >= t.least && used(cells) <= len(t.start.names)
}

func (t *table) check(row *Row) {
	switch {
	case t.lacksLastCells():
		row.lacks = len(row.Values) - len(t.cells)
		t.reader.short.Add(row.Line)
	case !t.fits(t.cells):
		row.failWidth(len(t.cells))
	case t.start.header && t.least > 1 && slices.Equal(t.cells, t.start.names):
		row.Failf("the header stands here again: if two files were joined, remove this line")
	case t.line > row.Line && t.swallows(t.cells):
		t.reader.Swallowed.Add(row.Line)
	}
}

// lacksLastCells recognises a short row that is nothing worse. A line break left
// outside quotes gives a row of one cell, or two short rows that share the broken
// cell. A last row without its line end may have been cut anywhere.
func (t *table) lacksLastCells() bool {
	n := len(t.cells)
	return n < t.least && n > 1 && t.above+n != t.least+1 && !t.unended
}

// swallows reports whether a cell has a line break and a whole row's tabs,
// which is what comes of a stray quote that a later one happens to close.
func (t *table) swallows(cells []string) bool {
	return t.delimiter == '\t' && slices.ContainsFunc(cells, func(cell string) bool {
		return strings.Contains(cell, "\n") && strings.Count(cell, "\t") >= max(1, t.least-1)
	})
}

// settleQuoting decides what a quote means, from the first line in which it
// matters and the window after it. Quotes are text only if the rows do not fit
// with quoting and all fit without.
func (t *table) settleQuoting(line string) {
	t.settled = true
	ahead, whole := t.reader.ahead()
	if !whole {
		ahead = ahead[:strings.LastIndexByte(ahead, '\n')+1]
	}
	sample := line + "\n" + ahead
	misfit := t.firstMisfit(sample, whole, false)
	if misfit > 0 && t.firstMisfit(sample, whole, true) == 0 {
		t.literal, t.mixed = true, true
		t.reader.Warnf("the quotes on line %d are not CSV quoting, so each line is read as one row, and quotes as text "+
			"unless they are doubled within a quoted cell", t.line+misfit-1)
	}
}

func hasQuote(cell string) bool { return strings.Contains(cell, `"`) }

// firstMisfit returns the line of sample on which the first faulty row starts, or 0.
func (t *table) firstMisfit(sample string, whole, literal bool) int {
	s := splitterOf(sample, t.delimiter)
	s.literal, s.padded = literal, t.padded
	for {
		line := s.line + 1
		switch err := s.read(); {
		case errors.Is(err, io.EOF), errors.Is(err, errUnclosed) && !whole && line > 1:
			return 0
		case errors.Is(err, errUnclosed) && whole && s.line == line:
			return 0 // no row below shows that the quote is text, so the file may be cut short
		case err != nil, t.swallows(s.cells):
			return line
		case used(s.cells) == 0, t.fits(s.cells):
		case len(s.cells) == 1, len(s.cells) >= t.least, s.line > line, slices.ContainsFunc(s.cells, hasQuote):
			return line // any other short row says nothing of quoting
		}
	}
}
