package records

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// A sheet is the rows of a worksheet that are not blank. It yields them as its CSV file would.
type sheet struct {
	*workbook
	rows []sheetRow

	reader *Reader
	folded []string
	above  int // the number of the row last read
}

type sheetRow struct {
	number int
	cells  []string
	size   int
	merged bool // a cell of it is merged with the one below
	spans  bool // a cell of it is merged with the one to its right
}

// put adds a cell. Cells are stored row by row.
func (s *sheet) put(at cellPlace, text string) error {
	if IsBlank(text) {
		return s.count(int64(len(text)))
	}
	if len(s.rows) == 0 || s.rows[len(s.rows)-1].number < at.row {
		s.rows = append(s.rows, sheetRow{number: at.row})
	}
	row := &s.rows[len(s.rows)-1]
	if row.number != at.row {
		return fmt.Errorf("row %d stands after row %d", at.row, row.number)
	}
	return s.set(row, at.column, text)
}

func (s *sheet) set(row *sheetRow, column int, text string) error {
	row.size += len(text)
	switch {
	case column > MaxColumns:
		return fault.Inputf("%s: row %d: %w", s.file.Name, row.number, errTooWide)
	case row.size > MaxRecord:
		return fault.Inputf("%s: row %d: %w", s.file.Name, row.number, errRecordSize)
	}
	added := max(column-len(row.cells), 0)
	row.cells = append(row.cells, make([]string, added)...)
	row.cells[column-1] = text
	return s.count(int64(len(text) + cellSize*added))
}

// merge gives the value of a merged range, such as A2:B4, to each of its rows. It stays in the range's first column.
func (s *sheet) merge(corners string) error {
	first, last, _ := strings.Cut(corners, ":")
	from, err := placeOf(first)
	to, errLast := placeOf(cmp.Or(last, first))
	if err := cmp.Or(err, errLast); err != nil {
		return err
	}
	top, found := slices.BinarySearchFunc(s.rows, from.row, func(row sheetRow, number int) int { return cmp.Compare(row.number, number) })
	if !found || from.column > len(s.rows[top].cells) || s.rows[top].cells[from.column-1] == "" {
		return nil
	}
	s.rows[top].spans = s.rows[top].spans || to.column > from.column
	for i := top + 1; i < len(s.rows) && s.rows[i].number <= to.row; i++ {
		s.rows[i-1].merged = true
		if err := s.set(&s.rows[i], from.column, s.rows[top].cells[from.column-1]); err != nil {
			return err
		}
	}
	return nil
}

// findTable finds the header as findTable does in a text file, and gives r the rows below it.
func (s *sheet) findTable(r *Reader) error {
	if len(s.rows) == 0 {
		return fault.Inputf("%s: the sheet %s is empty", r.Name, Quote(r.layout.Sheet.Name))
	}
	at, found := s.findStart(r.layout)
	if !found {
		return fault.Inputf("%s has no header row with %s: its first row is %s", r.Name, r.layout.Wanted, Listed(s.rows[0].cells))
	}
	var title []string
	for _, row := range s.rows[:at.line] {
		title = append(title, strings.TrimSpace(strings.Join(row.cells, " ")))
	}
	r.warnOfTitle(s.rows[at.line].number, title)
	s.rows = s.rows[at.line:]
	left, right := extent(s.rows)
	if err := s.count(int64(cellSize * len(s.rows) * (right - left))); err != nil {
		return err
	}
	for i := range s.rows {
		s.rows[i].cells = s.rows[i].cells[left:]
	}
	r.Header, r.Headerless, r.next = at.names, !at.header, s.next
	if at.header {
		if s.rows[0].merged {
			r.Failf(s.rows[0].number, "the header has cells that are merged with the row below: give each column one name, in one row")
		}
		r.Header = append(trimAll(s.rows[0].cells), make([]string, right-left-len(s.rows[0].cells))...)
		s.above, s.rows = s.rows[0].number, s.rows[1:]
	}
	s.reader, s.folded, r.Stated = r, FoldAll(r.Header), min(len(s.rows), MaxRows+1)
	return nil
}

// isNote reports whether the sheet has only lines of text, as a "Read me" has, that the layout can't take for a table.
func (s *sheet) isNote(layout Layout) bool {
	_, found := s.findStart(layout)
	return !found && !slices.ContainsFunc(s.rows, func(row sheetRow) bool { return filled(row.cells) > 1 })
}

// extent returns the columns in which some rows have cells, from 0 and without the last.
func extent(rows []sheetRow) (left, right int) {
	left = MaxColumns
	for _, row := range rows {
		left = min(left, slices.IndexFunc(row.cells, func(cell string) bool { return cell != "" }))
		right = max(right, len(row.cells))
	}
	return left, right
}

// findStart returns where the table starts, with line as a place in s.rows. Only a table without a header gets names.
func (s *sheet) findStart(layout Layout) (at start, found bool) {
	cellsAt := func(i int) []string { // as the table would have them, if it started there
		left, right := extent(s.rows[i:])
		return append(slices.Clone(s.rows[i].cells[left:]), make([]string, right-len(s.rows[i].cells))...)
	}
	for i := range min(len(s.rows), topLines) {
		cells := cellsAt(i)
		if layout.Header(FoldAll(cells)) {
			if s.rows[i].spans && i+1 < len(s.rows) && layout.Header(FoldAll(cellsAt(i+1))) {
				continue // it names groups of columns
			}
			return start{line: i, header: true}, true
		}
		if layout.Headerless != nil && startsWithID(cells) {
			break
		}
	}
	// A few titles may stand above the first row with two cells.
	i := slices.IndexFunc(s.rows[:min(len(s.rows), 4)], func(row sheetRow) bool { return filled(row.cells) > 1 })
	if i >= 0 && layout.Headerless != nil {
		var second []string
		if i+1 < len(s.rows) {
			left, _ := extent(s.rows[i:])
			second = s.rows[i+1].cells[left:]
		}
		if names, header := layout.Headerless(cellsAt(i), second); names != nil {
			return start{line: i, names: names, header: header}, true
		}
	}
	return start{names: []string{layout.Lines}}, layout.Lines != "" && len(cellsAt(0)) == 1
}

func (s *sheet) next(row *Row) bool {
	if len(s.rows) == 0 {
		return false
	}
	r, current := s.reader, s.rows[0]
	row.Line, r.Blanks = current.number, current.number-s.above-1
	s.above, s.rows = current.number, s.rows[1:]
	row.set(r.Header, s.folded, current.cells)
	switch {
	case len(current.cells) > len(r.Header):
		r.Failf(row.Line, "the table has %d columns (%s), and this row has cells beyond them", len(r.Header), Listed(r.Header))
	case !r.Headerless && len(current.cells) > 1 && slices.Equal(current.cells, r.Header[:used(r.Header)]):
		row.Failf("%w", errSecondHeader)
	}
	return true
}
