package datasets

import (
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// A tally counts the rows that share an oddity, for one warning about them all.
type tally struct {
	n     int
	lines []string // the first few
}

func tallyOf(lines []int) *tally {
	t := new(tally)
	for _, line := range lines {
		t.addIf(true, line)
	}
	return t
}

func (t *tally) addIf(odd bool, line int) {
	if !odd {
		return
	}
	if t.n++; t.n <= 3 && !slices.Contains(t.lines, strconv.Itoa(line)) {
		t.lines = append(t.lines, strconv.Itoa(line))
	}
}

// where words the places, as in "lines 3, 8, 9, …".
func (t *tally) where(file *records.Reader) string {
	where := file.Unit + " " + t.lines[0]
	if len(t.lines) > 1 {
		where = file.Unit + "s " + strings.Join(t.lines, ", ")
	}
	if t.n > 3 {
		where += ", …"
	}
	return where
}

func (t *tally) warn(file *records.Reader, what string) {
	if t.n > 0 {
		file.Warnf("%s: %d (%s)", what, t.n, t.where(file))
	}
}
