package predictions

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/wording"
)

// dateOrTime matches values such as 2025-01-31, 31/1/2025, 2025-01-31T09:30:00Z and 09:30.
var dateOrTime = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?(T.*)?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?:\d\d[\d:.]*)$`)

// A column is one column of the gold file or of a prediction file, with the
// indexes that find what the two files share.
type column struct {
	records.Column

	keys   []string       // keyOf each value; see index
	counts map[string]int // rows, by key
	words  *wordIndex     // see indexWords
}

// index fills in the keys and their counts.
func (c *column) index() {
	if c.counts != nil {
		return
	}
	c.keys, c.counts = make([]string, len(c.Values)), map[string]int{}
	for i, value := range c.Values {
		c.keys[i] = keyOf(value)
		c.counts[c.keys[i]]++
	}
}

// writtenCounts counts the rows by their values as written.
func (c *column) writtenCounts() map[string]int { return countsOf(c.Values) }

// keyOf reduces a value to what survives a trip through a data frame or a
// spreadsheet. A text also loses its punctuation and spacing.
func keyOf(value string) string {
	value = records.UnescapeID(value)
	if isProse(value) {
		return bare(value)
	}
	value = records.Whole(value)
	if records.IsDigits(value) {
		return strings.TrimLeft(value[:len(value)-1], "0") + value[len(value)-1:]
	}
	return strings.ToLower(norm.NFC.String(value))
}

func bare(text string) string { return wording.Bare(norm.NFC.String(text)) }

// isProse reports whether a value has several words.
func isProse(value string) bool { return strings.ContainsFunc(value, unicode.IsSpace) }

// isFrameIndex reports whether the column has the name under which a data frame saves its index.
func (c *column) isFrameIndex() bool { return !c.Unnamed && frameIndex().Has(c.Folded) }

func (c *column) hasNameOf(other *column) bool {
	return !c.Unnamed && !other.Unnamed && (c.Folded == other.Folded || c.isFrameIndex() && other.isFrameIndex())
}

// looksLikeIDs is false for a column whose values repeat, or are texts, measurements or dates.
func (c *column) looksLikeIDs() bool {
	return c.IsUnique() && !slices.ContainsFunc(c.Values, func(value string) bool {
		isFraction := records.IsNumber(value) && strings.Contains(records.Whole(value), ".")
		return isProse(value) || isFraction || dateOrTime.MatchString(value)
	})
}

// tellsRowsApart is false for a column of categories, whose values two files may share by chance.
func (c *column) tellsRowsApart() bool {
	c.index()
	return len(c.counts) == len(c.Values) || len(c.counts) > max(len(c.Values)/2, 4)
}

// varies is false for a column that has one value throughout, such as a model's name.
func (c *column) varies() bool {
	c.index()
	return len(c.counts) > 1 || len(c.Values) == 1
}

// isNumeric reports whether all the values are whole numbers.
func (c *column) isNumeric() bool {
	return !slices.ContainsFunc(c.Values, func(value string) bool { return value != "" && !records.IsDigits(records.Whole(value)) })
}

// couldNumber reports whether the values could be the numbers of so many rows.
func (c *column) couldNumber(rows int) bool {
	return !slices.ContainsFunc(c.Values, func(value string) bool {
		n, err := strconv.Atoi(records.Whole(value))
		return err != nil || n < 0 || n > rows
	})
}

// countsRows reports whether the values are 0, 1, 2 and so on, or 1, 2, 3.
func (c *column) countsRows() bool {
	return c.Values != nil && (countsFrom(0, c.Values) || countsFrom(1, c.Values))
}

// countsFrom reports whether ids are first, first + 1 and so on.
func countsFrom(first int, ids []string) bool {
	for i, id := range ids {
		if records.Whole(id) != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}
