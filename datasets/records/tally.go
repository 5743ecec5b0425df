package records

import (
	"slices"
	"strconv"
	"strings"
)

// A Tally counts the rows that share an oddity, for one warning about them all.
type Tally struct {
	N     int
	lines []string // of the first three
}

// Add counts the row on a line.
func (t *Tally) Add(line int) {
	t.N++
	if t.N <= 3 && !slices.Contains(t.lines, strconv.Itoa(line)) {
		t.lines = append(t.lines, strconv.Itoa(line))
	}
}

// AddIf counts the row on a line if it is odd.
func (t *Tally) AddIf(odd bool, line int) {
	if odd {
		t.Add(line)
	}
}

// Where says where the rows are, as in "lines 3, 8, 9, …".
func (t *Tally) Where(file *Reader) string {
	where := file.Unit + " " + t.lines[0]
	if len(t.lines) > 1 {
		where = file.Unit + "s " + strings.Join(t.lines, ", ")
	}
	if t.N > 3 {
		where += ", …"
	}
	return where
}

// Warn adds a warning to the file, unless no row was counted.
func (t *Tally) Warn(file *Reader, what string) {
	if t.N > 0 {
		file.Warnf("%s: %d (%s)", what, t.N, t.Where(file))
	}
}
