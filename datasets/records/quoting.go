package records

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// Quoting says what a quote at the start of a cell means.
type Quoting string

// The kinds of quoting. The zero value acts as Auto.
const (
	Auto     Quoting = "auto" // Standard, unless the file fits only when most quotes are text
	Standard Quoting = "csv"  // RFC 4180
	None     Quoting = "none" // a quote is text, and a line is a row

	// NoneInTSV is None in a TSV file whose header has no quote, and Standard in any other file.
	NoneInTSV Quoting = "none-in-tsv"
)

// decideQuoting decides what a quote means, from the first line in which it
// matters and the window after it. Quotes are text only if the rows do not fit
// with quoting and all fit without.
func (t *table) decideQuoting(line string) {
	t.decided = true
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

// swallows reports whether a cell has a line break and a whole row's tabs,
// which is what comes of a stray quote that a later one happens to close.
func (t *table) swallows(cells []string) bool {
	return t.delimiter == '\t' && slices.ContainsFunc(cells, func(cell string) bool {
		return strings.Contains(cell, "\n") && strings.Count(cell, "\t") >= max(1, t.least-1)
	})
}

// unquoteDoubled undoes the quoting of each cell that is in quotes and has quotes
// within, all of them doubled. It reports whether there was such a cell.
func unquoteDoubled(cells []string) (found bool) {
	for i, cell := range cells {
		if len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' || !strings.Contains(cell, `""`) {
			continue
		}
		inner := cell[1 : len(cell)-1]
		if strings.Count(inner, `"`) == 2*strings.Count(inner, `""`) {
			cells[i], found = strings.ReplaceAll(inner, `""`, `"`), true
		}
	}
	return found
}
