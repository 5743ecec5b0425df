package datasets

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/claimgrid/claimgrid/datasets/records"
)

const (
	maxCells   = 10_000_000 // that are held to pair the rows of one file
	fewColumns = 64         // beyond these, a column is held only while it may be one of ids
	firstRows  = 16         // that show whether it may
)

// dateOrTime matches values such as 2025-01-31, 31/1/2025, 2025-01-31T09:30:00Z and 09:30.
var dateOrTime = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?(T.*)?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?:\d\d[\d:.]*)$`)

// A column is one column of the gold file or of a prediction file, held to find
// what the two files share.
type column struct {
	name    string // as written; empty if the file gives none
	folded  string
	nested  bool     // it is a field of an object within the records
	unnamed bool     // the file has no header, or this is no column of the file
	values  []string // one for each row; nil if they are not held

	keys   []string       // see index
	counts map[string]int // rows, by key
	words  *wordIndex     // see indexWords
}

// A columnSet gathers the columns of a file. JSON records need not all have the same ones.
type columnSet struct {
	file   *records.Reader
	all    []*column
	byName map[string]*column
	rows   int
	held   int // columns whose values are kept
}

func newColumnSet(file *records.Reader) *columnSet {
	return &columnSet{file: file, byName: map[string]*column{}}
}

func (s *columnSet) add(row *records.Row) {
	for i, v := range row.Values {
		if v.Kind == records.Object {
			s.addNested(row.Names[i], v)
		}
		value := strings.TrimSpace(v.Text)
		if value == "" {
			continue
		}
		c := s.columnAt(row, i, value)
		if s.rows*s.held > maxCells {
			row.Failf("there are more than %d cells to pair the rows by, which is the limit: remove the columns that are not needed", maxCells)
			return
		}
		s.put(c, value)
	}
	s.rows++
	if s.rows == firstRows {
		s.dropFeatures()
	}
}

// addNested adds the fields of an object as columns such as "doc.id". Its keys may be
// data and not names, so only the first rows begin such columns, and only a few.
func (s *columnSet) addNested(name string, v records.Value) {
	for i, key := range v.Keys {
		s.addNested(name+"."+key, v.Items[i])
	}
	value := strings.TrimSpace(v.Text)
	if value == "" {
		return
	}
	place := records.Fold(name)
	if s.byName[place] == nil && s.rows < firstRows && len(s.all) < fewColumns {
		c := &column{name: name, folded: place, nested: true, values: []string{}}
		s.byName[place], s.all, s.held = c, append(s.all, c), s.held+1
	}
	if c := s.byName[place]; c != nil {
		s.put(c, value)
	}
}

// put gives a column its value in the current row.
func (s *columnSet) put(c *column, value string) {
	if c.values != nil && len(c.values) <= s.rows {
		s.pad(c, s.rows)
		c.values = append(c.values, value)
	}
}

// dropFeatures lets go of the columns of a wide file whose values already repeat, as counts of words do.
func (s *columnSet) dropFeatures() {
	for _, c := range s.all[min(len(s.all), fewColumns):] {
		if c.values != nil && !c.isUnique() {
			c.values, s.held = nil, s.held-1
		}
	}
}

// columnAt returns the column of a row's field, which it begins if this is its first value.
func (s *columnSet) columnAt(row *records.Row, i int, value string) *column {
	place := row.Folded[i]
	if s.file.Header != nil { // a table's names may repeat
		place = strconv.Itoa(i)
	}
	c := s.byName[place]
	if c == nil {
		c = &column{name: row.Names[i], folded: row.Folded[i], unnamed: s.file.Headerless || s.file.Pairs && row.Names[i] == records.IDName}
		if len(s.all) < fewColumns || !isMeasurement(value) {
			c.values, s.held = []string{}, s.held+1
		}
		s.byName[place], s.all = c, append(s.all, c)
	}
	return c
}

func (s *columnSet) pad(c *column, rows int) {
	c.values = append(c.values, make([]string, rows-len(c.values))...)
}

// columns returns the columns that have any value, less the nested ones that most rows lack.
func (s *columnSet) columns() []*column {
	for _, c := range s.all {
		if c.values != nil {
			s.pad(c, s.rows)
		}
	}
	return slices.DeleteFunc(s.all, func(c *column) bool { return c.nested && 2*c.writtenCounts()[""] > s.rows })
}

// isMeasurement recognises numbers such as 0.731, of which a file may have a thousand columns.
func isMeasurement(value string) bool {
	_, decimals, _ := strings.Cut(value, ".")
	return len(decimals) > 2 && isNumber(value)
}

// index fills in the keys and their counts.
func (c *column) index() {
	if c.counts != nil {
		return
	}
	c.keys, c.counts = make([]string, len(c.values)), map[string]int{}
	for i, value := range c.values {
		c.keys[i] = keyOf(value)
		c.counts[c.keys[i]]++
	}
}

// writtenCounts counts the rows by their values as written.
func (c *column) writtenCounts() map[string]int { return countsOf(c.values) }

// keyOf reduces a value to what survives a trip through a data frame or a
// spreadsheet. A text also loses its punctuation and spacing.
func keyOf(value string) string {
	if value = UnescapeID(value); isProse(value) {
		return bare(value)
	}
	if value = records.Whole(value); records.IsDigits(value) {
		return strings.TrimLeft(value[:len(value)-1], "0") + value[len(value)-1:]
	}
	return strings.ToLower(norm.NFC.String(value))
}

func isProse(value string) bool { return strings.ContainsFunc(value, unicode.IsSpace) }

// bare keeps the letters, marks and digits of a text, composed and in lower case.
func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r >= utf8.RuneSelf && unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(text))
}

// isFrameIndex reports whether this is where a data frame has saved its index.
func (c *column) isFrameIndex() bool { return !c.unnamed && frameIndex().Has(c.folded) }

func (c *column) hasNameOf(other *column) bool {
	return !c.unnamed && !other.unnamed && (c.folded == other.folded || c.isFrameIndex() && other.isFrameIndex())
}

// isUnique reports whether each row has a value of its own.
func (c *column) isUnique() bool {
	seen := map[string]bool{"": true}
	for _, value := range c.values {
		if seen[value] {
			return false
		}
		seen[value] = true
	}
	return c.values != nil
}

// looksLikeIDs is false for a column whose values repeat, or are texts, measurements or dates.
func (c *column) looksLikeIDs() bool {
	return c.isUnique() && !slices.ContainsFunc(c.values, func(value string) bool {
		isFraction := isNumber(value) && strings.Contains(records.Whole(value), ".")
		return isProse(value) || isFraction || dateOrTime.MatchString(value)
	})
}

// tellsRowsApart is false for a column of categories, which two files may have alike by chance.
func (c *column) tellsRowsApart() bool {
	c.index()
	return len(c.counts) == len(c.values) || len(c.counts) > max(len(c.values)/2, 4)
}

// varies is false for a column that has one value throughout, such as a model's name.
func (c *column) varies() bool {
	c.index()
	return len(c.counts) > 1 || len(c.values) == 1
}

// isNumeric reports whether all the values are whole numbers.
func (c *column) isNumeric() bool {
	return !slices.ContainsFunc(c.values, func(value string) bool { return value != "" && !records.IsDigits(records.Whole(value)) })
}

// couldNumber reports whether the values could be the numbers of so many rows.
func (c *column) couldNumber(rows int) bool {
	return !slices.ContainsFunc(c.values, func(value string) bool {
		n, err := strconv.Atoi(records.Whole(value))
		return err != nil || n < 0 || n > rows
	})
}

// countsRows reports whether the values are 0, 1, 2 and so on, or 1, 2, 3.
func (c *column) countsRows() bool {
	return c.values != nil && (countsFrom(0, c.values) || countsFrom(1, c.values))
}
