package datasets

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/settings"
)

// layoutKeys returns the keys that every layout takes, and then more.
func layoutKeys(more ...settings.Key) []settings.Key {
	return append([]settings.Key{
		{
			Name: "columns", Kind: settings.Table,
			Help: "the column or path, or a list of them, for each of id, text, target, label, evidence and group",
		},
		{
			Name: "quoting", Kind: settings.Text, Default: string(records.Auto),
			Choices: []string{string(records.Auto), string(records.Standard), string(records.None)},
			Help:    "whether a quote at the start of a cell is CSV quoting or text",
		},
		EncodingKey(), SheetKey("path"),
	}, more...)
}

// EncodingKey returns the key that names the encoding of a table's files.
func EncodingKey() settings.Key {
	return settings.Key{
		Name: "encoding", Kind: settings.Text,
		Help: "the encoding of the files, such as windows-1250, if it is not UTF-8; a byte-order mark wins",
	}
}

// SheetKey returns the key that names the sheet to read, should the file of another key be a workbook.
func SheetKey(fileKey string) settings.Key {
	file := "the file"
	if fileKey != "path" {
		file = "the file of `" + fileKey + "`"
	}
	return settings.Key{
		Name: sheetKeyOf(fileKey), Kind: settings.Text,
		Help: "the sheet to read, if " + file + " is a workbook with rows in several",
	}
}

func sheetKeyOf(fileKey string) string { return strings.TrimPrefix(fileKey+"_sheet", "path_") }

// A columnMap is a user's choice of columns for the parts of an item. A part
// with an empty list is left out.
type columnMap struct {
	parts    map[string][]records.Field
	numbers  int // columns given by number
	overlaps []overlap
}

// An overlap is an input and a part of the gold of which one is a path into the other, unless a file has columns of those names.
type overlap struct{ input, gold records.Field }

func readColumnMap(spec *settings.Spec, key string, parts ...string) (columnMap, error) {
	m, table, total := columnMap{parts: map[string][]records.Field{}}, spec.Table(key), 0
	for _, part := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(parts, part) {
			return m, fault.Inputf("key %q: %w", key, suggest.Unknown("part", part, parts))
		}
		m.parts[part] = nil
		for _, column := range listOf(table[part]) {
			name, isName := column.(string)
			if !isName {
				name = fmt.Sprint(column)
				if n, err := strconv.Atoi(name); err != nil || n < 1 {
					return m, fault.Inputf("key \"%s.%s\": want a column's name or its number from 1, not %v", key, part, column)
				}
				m.numbers++
			}
			total++
			m.parts[part] = append(m.parts[part], records.Named(name))
		}
	}
	if m.numbers > 0 && m.numbers < total {
		return m, fault.Inputf("key %q mixes names and numbers: use names if the file has a header row, and numbers if it has none", key)
	}
	for _, gold := range slices.Concat(m.parts["target"], m.parts["label"]) {
		for _, input := range slices.Concat(m.parts["text"], m.parts["evidence"]) {
			if records.Fold(gold.String()) == records.Fold(input.String()) {
				return m, fault.Inputf("key %q: the column %v is both an input and gold, so a method would see the answer", key, gold)
			}
			if gold.Overlaps(input) {
				m.overlaps = append(m.overlaps, overlap{input, gold})
			}
		}
	}
	return m, nil
}

func listOf(value any) []any {
	switch value := value.(type) {
	case []any:
		return value
	case []string:
		list := make([]any, len(value))
		for i, name := range value {
			list[i] = name
		}
		return list
	}
	return []any{value}
}

func (m columnMap) byNumber() bool { return m.numbers > 0 }

func (m columnMap) has(part string) bool {
	_, ok := m.parts[part]
	return ok
}

// uses reports whether a folded name is chosen for some part. The group does
// not count, since its column may well be another part too.
func (m columnMap) uses(name string) bool {
	for part, fields := range m.parts {
		if part != "group" && slices.ContainsFunc(fields, func(f records.Field) bool { return f.Has(name) }) {
			return true
		}
	}
	return false
}

// entersColumn reports whether a path that is chosen for an input or for gold leads into a row's column.
func (m columnMap) entersColumn(row *records.Row, column int) bool {
	fields := slices.Concat(m.parts["text"], m.parts["evidence"], m.parts["target"], m.parts["label"])
	return slices.ContainsFunc(fields, func(f records.Field) bool { return row.Column(f) == column })
}

// refuseOverlaps stops a row in which an input holds gold: a chosen part of it, or a column that the format keeps it in.
func (m columnMap) refuseOverlaps(row *records.Row, formatGold records.Field) {
	for _, input := range slices.Concat(m.parts["text"], m.parts["evidence"]) {
		if column := row.Column(input); column >= 0 && row.Index(input) < 0 && formatGold.Has(row.Folded[column]) {
			row.Failf("the input %v leads into %q, which holds the gold, so a method would see the answer", input, row.Names[column])
		}
	}
	for _, o := range m.overlaps {
		if column := row.Column(o.input); column >= 0 && column == row.Column(o.gold) {
			row.Failf("the input %v and the gold %v overlap, so a method would see the answer", o.input, o.gold)
		}
	}
}

// field returns the first column chosen for a part, or else the usual one.
func (m columnMap) field(part string, usual records.Field) records.Field {
	if fields := m.parts[part]; len(fields) > 0 {
		return fields[0]
	}
	return usual
}

// values returns the chosen columns of a row. The splits of a dataset share one
// map, so gold and evidence may be absent from a file.
func (m columnMap) values(row *records.Row, part string) []records.Value {
	var values []records.Value
	for _, field := range m.parts[part] {
		if part == "id" || part == "text" {
			values = append(values, row.Need(field))
		} else if v := row.Get(field); v.Kind > records.Null || row.Index(field) >= 0 { // a path that ends early shows nothing
			values = append(values, v)
		}
	}
	return values
}

// numberColumns names the columns of a table without a header "1", "2" and so on.
func numberColumns(first, _ []string) (names []string, header bool) {
	for i := range first {
		names = append(names, strconv.Itoa(i+1))
	}
	return names, false
}
