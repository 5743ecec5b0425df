package records

// A Finder finds one field in row after row of one file. The rows of a table all have the same names, so there it searches once.
type Finder struct {
	field    Field
	searched bool
	index    int // in a table's rows, or -1
}

// Finder returns a Finder of the field, which is not safe for concurrent use.
func (f Field) Finder() *Finder { return &Finder{field: f} }

// Text returns the Text of what Row.Get does.
func (f *Finder) Text(row *Row) string {
	if text, ok := f.cell(row); ok {
		return text
	}
	return row.Get(f.field).Text
}

// ID is Row.ID of a field that must be there.
func (f *Finder) ID(row *Row, what string) string {
	if text, ok := f.cell(row); ok {
		return row.textAsID(text, what)
	}
	return row.ID(row.Need(f.field), what)
}

// Float is Row.Float of a field that must be there.
func (f *Finder) Float(row *Row, what string) float64 {
	if text, ok := f.cell(row); ok {
		return row.textAsFloat(text, what)
	}
	return row.Float(row.Need(f.field), what)
}

// cell returns the field's text, if the row is a table's whole row and has text there.
func (f *Finder) cell(row *Row) (text string, ok bool) {
	if row.reader.Header == nil || row.lacks > 0 {
		return "", false
	}
	if !f.searched {
		f.index, f.searched = row.Index(f.field), true
	}
	if f.index < 0 || row.Values[f.index].Kind != String {
		return "", false
	}
	return row.Values[f.index].Text, true
}
