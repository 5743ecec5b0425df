package records

import (
	"errors"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// topLines is how many lines that are not blank may hold the header.
const topLines = 30

const delimiters = "\t,;|"

// A start says where a table begins, and what its dialect and its columns are.
type start struct {
	line      int // lines above it
	delimiter byte
	padded    bool
	names     []string
	header    bool // the table's first row is a header
	quoted    bool // that header has a quote
}

// isLines reports whether the table is TREC's lines, with no header.
func (s start) isLines() bool { return s.delimiter == spaces && !s.header }

// findTable reads past the title and the header of a table.
func findTable(r *Reader, head string, whole bool) *table {
	if i := strings.LastIndexByte(head, '\n'); !whole && i >= 0 {
		head = head[:i+1]
	}
	at, found := findHeader(r.layout, head)
	if !found && r.layout.Spaced != nil {
		at, found = findSpaced(r.layout, head)
	}
	if !found && r.layout.Texts && hasIDLines(head) {
		at, found = start{delimiter: afterID, names: []string{IDName, "text"}}, true
	}
	if !found && r.layout.Headerless != nil {
		at, found = findHeaderless(r.layout, head)
	}
	if !found && r.layout.Lines != "" {
		at, found = start{delimiter: oneColumn, names: []string{r.layout.Lines}}, true
	}
	if !found {
		first, _, _ := strings.Cut(strings.TrimSpace(head), "\n")
		r.err = fault.Inputf("%s has no header row with %s: its first line is %s", r.Name, r.layout.Wanted, Quote(first))
		return nil
	}
	r.Header, r.Headerless = at.names, !at.header
	t := newTable(r, at)
	if at.isLines() {
		r.lines = t
	}
	t.skipTitle(at.line)
	if at.header {
		t.skipLine()
	}
	return t
}

// findHeader finds the first line that Header accepts under some delimiter.
// If it does under several, the one that gives the most columns wins.
func findHeader(layout Layout, head string) (best start, found bool) {
	candidates := delimiters
	if layout.Spaced != nil {
		candidates += string(spaces)
	}
	number, tried, below := -1, 0, head
	for line := range strings.Lines(head) {
		number, below = number+1, below[len(line):]
		if IsBlank(line) || layout.Spaced != nil && strings.HasPrefix(line, "#") {
			continue
		}
		isData := false
		for _, delimiter := range []byte(candidates) {
			if delimiter == spaces && best.header { // its spaces are within names, as in "Post Id"
				break
			}
			s := splitterOf(line, delimiter)
			s.padded = true
			if s.read() != nil {
				continue
			}
			isData = isData || layout.Headerless != nil && delimiter != spaces && startsWithID(s.cells)
			// Among lines of prose, one may have a column's name between its commas.
			doubtful := layout.Lines != "" && tried > 0 && !isAsWide(below, delimiter, used(s.cells))
			if len(s.cells) > len(best.names) && !doubtful && layout.Header(FoldAll(s.cells)) {
				best = start{line: number, delimiter: delimiter, names: trimAll(s.cells), header: true, padded: isPadded(line, delimiter)}
				best.quoted = hasQuote(line)
			}
		}
		tried++
		if best.header || isData || tried == topLines {
			break
		}
	}
	if len(best.names) == 1 {
		best.delimiter = oneColumn
	}
	return best, best.header
}

// startsWithID recognises a row that is data, and so must not be skipped as a title.
func startsWithID(cells []string) bool {
	return filled(cells) > 1 && strings.ContainsAny(cells[0], "0123456789") && !strings.ContainsAny(cells[0], " \t")
}

// isAsWide reports whether the first row of text has at least so many cells.
func isAsWide(text string, delimiter byte, width int) bool {
	s := splitterOf(strings.TrimLeft(text, "\n"), delimiter)
	return width == 1 || s.read() == nil && len(s.cells) >= width
}

// isPadded recognises a header typed as `a, b, c`.
func isPadded(line string, delimiter byte) bool {
	d := string(delimiter)
	return strings.Count(line, d+" ") == strings.Count(line, d) && !strings.HasPrefix(line, " ")
}

func trimAll(cells []string) []string {
	trimmed := make([]string, len(cells))
	for i, cell := range cells {
		trimmed[i] = strings.TrimSpace(cell)
	}
	return trimmed
}

// findHeaderless offers Headerless the first rows under each delimiter, and
// takes the one that splits the top of the file most evenly.
func findHeaderless(layout Layout, head string) (best start, found bool) {
	bestShare, firstCell := 0.0, 0
	for _, delimiter := range []byte(delimiters) {
		rows, line := topRows(head, delimiter)
		if len(rows) == 0 {
			continue
		}
		even := 0
		for _, row := range rows {
			if len(row) == len(rows[0]) {
				even++
			}
		}
		// In `1;a, b` both split evenly, but only the semicolon leaves a plain first cell.
		share := float64(even) / float64(len(rows))
		better := !found || share > bestShare || share == bestShare && best.delimiter != '\t' && len(rows[0][0]) < firstCell
		if share < 0.5 || !better {
			continue
		}
		if names, header := layout.Headerless(rows[0], append(rows, nil)[1]); names != nil {
			best, found = start{line: line, delimiter: delimiter, names: names, header: header}, true
			bestShare, firstCell = share, len(rows[0][0])
		}
	}
	return best, found
}

// topRows returns the first rows that are not blank, from the first with two
// cells on, and the number of lines above that. Only a few titles may stand
// there: with more, the delimiter is the wrong one.
func topRows(head string, delimiter byte) (rows [][]string, line int) {
	for _, literal := range []bool{false, true} {
		s := splitterOf(head, delimiter)
		s.literal, rows = literal, nil
		var err error
		for titles := 0; len(rows) < topLines && titles <= 3; {
			above := s.line
			err = s.read()
			if err != nil {
				break
			}
			switch n := filled(s.cells); {
			case n == 0:
			case rows != nil:
				rows = append(rows, slices.Clone(s.cells))
			case n == 1 && (len(s.cells) == 1 || strings.Contains(s.cells[0], " ")):
				titles++
			default:
				rows, line = append(rows, slices.Clone(s.cells)), above
			}
		}
		if !errors.Is(err, errAfterQuote) && !errors.Is(err, errUnclosed) {
			break
		}
	}
	return rows, line
}
