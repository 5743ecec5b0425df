package records

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

var errSecondHeader = errors.New("the header stands here again: if two files were joined, remove this line")

// A table yields the rows below a header.
type table struct {
	splitter
	reader  *Reader
	start   start
	folded  []string
	least   int  // cells that a row must have: a delimiter at the header's end adds no column
	decided bool // it is known what a quote means
	mixed   bool // quotes are text, except in a cell that only a CSV writer can have made
	above   int  // the cells of the row above
}

func newTable(r *Reader, at start) *table {
	t := &table{reader: r, start: at, folded: FoldAll(at.names), least: used(at.names)}
	literal := r.layout.Quoting == None || r.layout.Quoting == NoneInTSV && at.delimiter == '\t' && !at.quoted
	t.splitter = splitter{in: r.in, delimiter: at.delimiter, padded: at.padded, literal: literal}
	// Only where text rarely holds the delimiter is a file written without quoting.
	mayBeLiteral := at.delimiter == '\t' || at.delimiter == oneColumn && r.layout.Lines != ""
	t.decided = cmp.Or(r.layout.Quoting, Auto) != Auto || !mayBeLiteral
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
	t.reader.warnOfTitle(lines+1, title)
}

func (r *Reader) warnOfTitle(start int, title []string) {
	if title != nil {
		r.Warnf("the table starts on %s %d, and what stands above it is skipped as a title: %s", r.Unit, start, Listed(title))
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
		row.Line = t.line + 1
		if skipped > MaxBlanks {
			t.reader.failBlanks(row.Line)
			return false
		}
		line, err := t.readLine()
		if t.failed(row.Line, err) {
			return false
		}
		if t.start.isLines() {
			if t.spacedRow(row, line) {
				return true
			}
			continue
		}
		if !t.decided && (strings.HasPrefix(line, `"`) || t.delimiter == '\t' && strings.Contains(line, "\t\"")) {
			t.decideQuoting(line)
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

func (r *Reader) failBlanks(line int) {
	r.Failf(line, "more than %d blank rows follow each other, which is the limit: remove them", MaxBlanks)
}

func (r *Row) set(names, folded, cells []string) {
	r.Names, r.Folded, r.lacks = names, folded, 0
	r.Values = slices.Grow(r.Values[:0], len(names))[:len(names)]
	for i := range r.Values {
		v := &r.Values[i] // no row of this file has had a list or an object here
		v.Kind, v.Text = String, ""
		if i < len(cells) {
			v.Text = cells[i]
		}
	}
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
		row.Failf("%w", errSecondHeader)
	case t.line > row.Line && t.swallows(t.cells):
		t.reader.Swallowed.Add(row.Line)
	}
}

// lacksLastCells reports whether a row is short and shows no sign of worse damage. A line break
// outside quotes leaves a row of one cell, or two short rows that together have one cell too many.
// A last row without its line end may have been cut anywhere.
func (t *table) lacksLastCells() bool {
	n := len(t.cells)
	return n < t.least && n > 1 && t.above+n != t.least+1 && !t.unended
}
