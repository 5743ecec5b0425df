package datasets

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/settings"
)

// A FieldReader reads the fields that one key of a dataset names from the rows of one file.
// A format calls Read for each row, and then Check.
type FieldReader struct {
	key     string
	names   []string
	columns []records.Field

	// Nothing is written to these once every field is found, so later passes over a corpus may run at once.
	found   []bool
	present []string // the columns of the first row
}

// NewDocumentFieldReader returns the reader of the key "document_fields".
func NewDocumentFieldReader(spec *settings.Spec) *FieldReader {
	return newFieldReader(spec, "document_fields")
}

func newFieldReader(spec *settings.Spec, key string) *FieldReader {
	r := &FieldReader{key: key, names: spec.Texts(key), found: make([]bool, len(spec.Texts(key)))}
	for i, name := range r.names {
		column, renamed := spec.Table("field_columns")[name]
		switch {
		case !renamed:
			r.columns = append(r.columns, records.Named(name))
		case isNoColumn(column):
			r.columns, r.found[i] = append(r.columns, records.Named()), true
		default:
			r.columns = append(r.columns, records.Named(fmt.Sprint(column)))
		}
	}
	return r
}

// isNoColumn reports whether a value of "field_columns" is [], which leaves the field empty in every row.
func isNoColumn(column any) bool {
	list, isList := column.([]any)
	return isList && len(list) == 0
}

// Read returns a row's fields, or nil if the key names none.
func (r *FieldReader) Read(row *records.Row) Fields {
	if len(r.names) == 0 {
		return nil
	}
	if r.present == nil {
		r.present = slices.Clone(row.Names)
	}
	fields := make(Fields, len(r.names))
	for i, name := range r.names {
		v := row.Get(r.columns[i])
		if v.Kind != records.Missing && !r.found[i] {
			r.found[i] = true
		}
		fields[name] = fieldValue(row, v, name)
	}
	return fields
}

// fieldValue returns a string or a List. It drops what stands for no value, such as NaN.
func fieldValue(row *records.Row, v records.Value, name string) any {
	v = v.OrPrintedTexts()
	switch {
	case v.Kind == records.Object:
		row.Failf("the field %q holds an object with %s: name a value within it by its path, with a dot between the names",
			name, records.Listed(v.Keys))
		return ""
	case v.Kind != records.List && records.IsNoValue(v.Text):
		return ""
	case v.Kind != records.List:
		return strings.Clone(strings.TrimSpace(v.Text)) // so that keeping a field does not keep its line
	}
	list := List{}
	for _, element := range v.Items {
		list = append(list, Fields{name: fieldValue(row, element, name)}.Values(name)...)
	}
	return list
}

// Check refuses a field that none of the rows so far has had. The file's name is for the message.
func (r *FieldReader) Check(file string) error {
	i := slices.Index(r.found, false)
	if i < 0 {
		return nil
	}
	return fault.Inputf("key %q: %s: %w", r.key, file, suggest.Unknown("column", r.columns[i].Name(), r.present))
}

// An ItemFieldReader reads the keys "fields" and "slices". A format calls Read for each row, and then Check.
type ItemFieldReader struct{ fields, slices *FieldReader }

// NewItemFieldReader returns the reader of a split's fields. It refuses
// to show methods a column that holds gold, or any value within one.
func NewItemFieldReader(spec *settings.Spec, gold records.Field) (ItemFieldReader, error) {
	r := ItemFieldReader{newFieldReader(spec, "fields"), newFieldReader(spec, "slices")}
	for _, column := range r.fields.columns {
		if column.Overlaps(gold) {
			return r, fault.Inputf(`key "fields": the column %v holds the gold, so a method would see the answer: `+
				`to report scores by it, name it under "slices"`, column)
		}
	}
	return r, nil
}

// Read gives an item the fields of its row.
func (r ItemFieldReader) Read(row *records.Row, item *Item) {
	item.Input.Fields, item.Slices = r.fields.Read(row), r.slices.Read(row)
}

// Check refuses a field for methods that no row has had. It notes such a slice in the split, since a file
// that is never scored may well lack it.
func (r ItemFieldReader) Check(file string, split *Split) error {
	split.SliceFault = r.slices.Check(file)
	return r.fields.Check(file)
}

// checkFieldKeys refuses field keys that can have no effect.
func checkFieldKeys(spec *settings.Spec) error {
	named := slices.Concat(spec.Texts("fields"), spec.Texts("document_fields"), spec.Texts("slices"))
	columns := spec.Table("field_columns")
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if !slices.Contains(named, name) {
			return fault.Inputf(`key "field_columns": %w: list it under "fields", "document_fields" or "slices"`,
				suggest.Unknown("field", name, named))
		}
		switch columns[name].(type) {
		case string, int, int64:
			continue
		}
		if !isNoColumn(columns[name]) {
			return fault.Inputf(`key "field_columns.%s": want one column's name, number or path, or [] for none, not %v`, name, columns[name])
		}
	}
	return nil
}

// checkFieldsKept refuses field keys that the format's reader has passed over.
func checkFieldsKept(split *Split, spec *settings.Spec) error {
	if len(split.Items) == 0 {
		return nil
	}
	first := split.Items[0]
	if len(first.Input.Fields) == 0 && len(spec.Texts("fields")) > 0 || len(first.Slices) == 0 && len(spec.Texts("slices")) > 0 {
		return fault.Inputf(`the items of the format %s have no further columns: remove the keys "fields" and "slices"`, spec.Type)
	}
	if len(spec.Texts("document_fields")) > 0 && !slices.ContainsFunc(split.Items, hasDocumentFields) {
		return fault.Inputf(`key "document_fields": %s has neither a corpus nor evidence with further columns`, spec.Source("path").Name)
	}
	return nil
}

func hasDocumentFields(item Item) bool {
	in := item.Input
	return in.Corpus != nil && in.Corpus.HasFields || slices.ContainsFunc(in.Evidence, func(d Document) bool { return d.Fields != nil })
}
