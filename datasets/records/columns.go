package records

import (
	"slices"
	"strconv"
	"strings"
)

const (
	maxCells   = 10_000_000 // that a ColumnSet holds
	fewColumns = 64         // beyond these, a column's values are held only while they may be ids
	firstRows  = 16         // these show whether they may
)

// A Column is the values of one field in all the rows of a file.
type Column struct {
	Name    string // as written; empty if the file gives none
	Folded  string
	Unnamed bool     // the name is not the file's own, as when it has no header
	Values  []string // one for each row, without spaces round it; nil if they are not held

	nested bool // it is a field of an object within the records
}

// IsUnique reports whether each row has a value of its own.
func (c *Column) IsUnique() bool {
	seen := map[string]bool{"": true}
	for _, value := range c.Values {
		if seen[value] {
			return false
		}
		seen[value] = true
	}
	return c.Values != nil
}

func (c *Column) pad(rows int) { c.Values = append(c.Values, make([]string, rows-len(c.Values))...) }

func (c *Column) isMostlyEmpty() bool { return 2*filled(c.Values) < len(c.Values) }

// A ColumnSet gathers the rows of a file into columns, by which they can be paired with
// the rows of another file. JSON records need not all have the same fields.
type ColumnSet struct {
	Rows int // those added

	file   *Reader
	all    []*Column
	byName map[string]*Column
	held   int // columns whose values are kept
}

// NewColumnSet returns an empty set for the rows of a file.
func NewColumnSet(file *Reader) *ColumnSet {
	return &ColumnSet{file: file, byName: map[string]*Column{}}
}

// Add adds the next row.
func (s *ColumnSet) Add(row *Row) {
	for i, v := range row.Values {
		if v.Kind == Object {
			s.addNested(row.Names[i], v)
		}
		value := strings.TrimSpace(v.Text)
		if value == "" {
			continue
		}
		c := s.columnAt(row, i, value)
		if s.Rows*s.held > maxCells {
			row.Failf("there are more than %d cells to pair the rows by, which is the limit: "+
				"remove the columns that are not needed", maxCells)
			return
		}
		s.put(c, value)
	}
	s.Rows++
	if s.Rows == firstRows {
		s.dropFeatures()
	}
}

// Columns returns the columns that have any value, except the nested ones that most rows lack.
func (s *ColumnSet) Columns() []*Column {
	for _, c := range s.all {
		if c.Values != nil {
			c.pad(s.Rows)
		}
	}
	return slices.DeleteFunc(s.all, func(c *Column) bool { return c.nested && c.isMostlyEmpty() })
}

// addNested adds the fields of an object as columns such as "doc.id". Its keys may be
// data and not names, so only the first rows begin such columns, and only a few.
func (s *ColumnSet) addNested(name string, v Value) {
	for i, key := range v.Keys {
		s.addNested(name+"."+key, v.Items[i])
	}
	value := strings.TrimSpace(v.Text)
	if value == "" {
		return
	}
	folded := Fold(name)
	if s.byName[folded] == nil && s.Rows < firstRows && len(s.all) < fewColumns {
		s.begin(folded, &Column{Name: name, Folded: folded, nested: true}, true)
	}
	if c := s.byName[folded]; c != nil {
		s.put(c, value)
	}
}

// columnAt returns the column of a row's field, which it begins if this is its first value.
func (s *ColumnSet) columnAt(row *Row, i int, value string) *Column {
	key := row.Folded[i]
	if s.file.Header != nil { // a table's names may repeat
		key = strconv.Itoa(i)
	}
	c := s.byName[key]
	if c == nil {
		c = &Column{Name: row.Names[i], Folded: row.Folded[i], Unnamed: s.file.Headerless || s.file.Pairs && row.Names[i] == IDName}
		s.begin(key, c, len(s.all) < fewColumns || !isMeasurement(value))
	}
	return c
}

func (s *ColumnSet) begin(key string, c *Column, holdValues bool) {
	s.byName[key], s.all = c, append(s.all, c)
	if holdValues {
		c.Values = []string{}
		s.held++
	}
}

// put gives a column its value in the current row.
func (s *ColumnSet) put(c *Column, value string) {
	if c.Values != nil && len(c.Values) <= s.Rows {
		c.pad(s.Rows)
		c.Values = append(c.Values, value)
	}
}

// dropFeatures drops the values of those columns of a wide file that already repeat, as counts of words do.
func (s *ColumnSet) dropFeatures() {
	for _, c := range s.all[min(len(s.all), fewColumns):] {
		if c.Values != nil && !c.IsUnique() {
			c.Values = nil
			s.held--
		}
	}
}

// isMeasurement recognises numbers such as 0.731, of which a file may have a thousand columns.
func isMeasurement(value string) bool {
	_, decimals, _ := strings.Cut(value, ".")
	return len(decimals) > 2 && IsNumber(value)
}
