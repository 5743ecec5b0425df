package datasets

import (
	"encoding/json"
	"strings"

	"github.com/claimgrid/claimgrid/settings"
)

// Fields are further columns of an item or a document, such as a speaker or a date, under the names
// that the config gives them. Each value is a string or a List, and a missing one is the empty string.
// Numbers and booleans are strings too, as the file spells them. Copies of an item share the map, so don't change it.
type Fields map[string]any

// A List is the value of a field that holds several texts. A template writes it with commas between them.
type List []string

func (l List) String() string { return strings.Join(l, ", ") }

// Values returns the texts of a field. A missing value has none.
func (f Fields) Values(name string) []string {
	if list, isList := f[name].(List); isList {
		return list
	}
	if text := f.Text(name); text != "" {
		return []string{text}
	}
	return nil
}

// Text returns a field as one text.
func (f Fields) Text(name string) string {
	if list, isList := f[name].(List); isList {
		return list.String()
	}
	text, _ := f[name].(string)
	return text
}

// Texts returns every field as one text, or nil if there are none.
func (f Fields) Texts() map[string]string {
	if len(f) == 0 {
		return nil
	}
	texts := make(map[string]string, len(f))
	for name := range f {
		texts[name] = f.Text(name)
	}
	return texts
}

// Lists returns the Values of every field, or nil if there are none.
func (f Fields) Lists() map[string][]string {
	if len(f) == 0 {
		return nil
	}
	lists := make(map[string][]string, len(f))
	for name := range f {
		lists[name] = append([]string{}, f.Values(name)...)
	}
	return lists
}

// UnmarshalJSON reads an object whose values are strings or arrays of strings.
func (f *Fields) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil || values == nil {
		return err
	}
	*f = make(Fields, len(values))
	for name, value := range values {
		var text string
		if json.Unmarshal(value, &text) == nil {
			(*f)[name] = text
			continue
		}
		var list List
		if err := json.Unmarshal(value, &list); err != nil {
			return err
		}
		(*f)[name] = list
	}
	return nil
}

// FieldKeys returns the keys with which a dataset of any format names its fields.
func FieldKeys() []settings.Key {
	return []settings.Key{
		{Name: "fields", Kind: settings.Texts, Help: "further columns of the items that methods may see, as in {{.Fields.speaker}}"},
		{Name: "document_fields", Kind: settings.Texts, Help: "further columns of the documents that methods may see"},
		{Name: "slices", Kind: settings.Texts, Help: "columns of the items to give scores by; methods don't see them"},
		{
			Name: "field_columns", Kind: settings.Table,
			Help: "the column, its number or its path, for each of those fields whose name is not that of its column; [] if there is none",
		},
	}
}
