package table

import "slices"

// New returns a table without rows. Its first columns, as many as stubs, hold
// text that names a row, and the others hold numbers.
func New(stubs int, headings ...string) *Table {
	return &Table{Columns: append(Columns(Stub, headings[:stubs]...), Columns(Number, headings[stubs:]...)...)}
}

// Columns returns a column of one kind for each heading.
func Columns(kind Kind, headings ...string) []Column {
	columns := make([]Column, len(headings))
	for i, heading := range headings {
		columns[i] = Column{Heading: heading, Kind: kind}
	}
	return columns
}

// Texts returns a row of plain entries.
func Texts(texts ...string) Row {
	row := make(Row, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// StartGroup makes the next row the first of a new group.
func (t *Table) StartGroup() { t.Groups = append(t.Groups, nil) }

// AddRow adds a row to the last group.
func (t *Table) AddRow(row Row) {
	if len(t.Groups) == 0 {
		t.StartGroup()
	}
	last := len(t.Groups) - 1
	t.Groups[last] = append(t.Groups[last], row)
}

// Add adds a row of plain entries. It leaves out the texts beyond the last column,
// and leaves the columns beyond the last text empty.
func (t *Table) Add(texts ...string) {
	row := make(Row, len(t.Columns))
	copy(row, Texts(texts...))
	t.AddRow(row)
}

// RemoveConstant removes those of the columns in which all rows have the same text,
// and returns these texts for a title. The columns are given in ascending order.
func (t *Table) RemoveConstant(columns ...int) (texts []string) {
	for _, column := range slices.Backward(columns) {
		rows := t.rows()
		text := rows[0][column].Text
		if slices.ContainsFunc(rows, func(row Row) bool { return row[column].Text != text }) {
			continue
		}
		texts = slices.Insert(texts, 0, text)
		t.Columns = slices.Delete(t.Columns, column, column+1)
		for _, group := range t.Groups {
			for i := range group {
				group[i] = slices.Delete(group[i], column, column+1)
			}
		}
	}
	return texts
}
