package grid

import (
	"errors"
	"fmt"
	"maps"
	"math"
)

// An entry is one number of a [[published]] table.
type entry struct {
	place string            // as in "row 2, column 1"
	terms map[string]string // of the table, its column and its row
	keys  Table             // those of figureKeys, likewise
	value float64
}

// entriesOf returns the numbers of a table. Columns and rows are lists of inline
// tables of terms, and each row has "values", with nan for a gap. Without
// columns a row has one value.
func entriesOf(shared Table, columnList, rowList any) ([]entry, error) {
	columns := []Table{nil}
	if columnList != nil {
		var err error
		columns, err = takeList(Table{"columns": columnList}, "columns")
		if err != nil {
			return nil, errors.New(`key "columns": want a list of tables, as in [{ metric = "R@5" }, { metric = "MAP" }]`)
		}
	}
	rows, err := takeList(Table{"rows": rowList}, "rows")
	if err != nil || len(rows) == 0 {
		return nil, errors.New(`key "rows": want a list of tables, as in [{ system = "BM25", values = [0.68] }]`)
	}
	var entries []entry
	for r, row := range rows {
		values, isList := row["values"].([]any)
		if !isList && row["values"] != nil {
			values = []any{row["values"]}
		}
		if len(values) != len(columns) {
			return nil, fmt.Errorf(`row %d: "values" has %d numbers for %d columns: write nan for a gap`, r+1, len(values), len(columns))
		}
		row = maps.Clone(row)
		delete(row, "values")
		for c, column := range columns {
			entry := entry{place: fmt.Sprintf("row %d, column %d", r+1, c+1), terms: map[string]string{}, keys: Table{}}
			switch value := values[c].(type) {
			case int64:
				entry.value = float64(value)
			case float64:
				entry.value = value
			default:
				return nil, fmt.Errorf("%s: %#v is not a number", entry.place, value)
			}
			for _, terms := range []Table{shared, column, row} {
				entry.add(terms)
			}
			if !math.IsNaN(entry.value) {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// add takes the keys and the terms of a table, a column or a row. They replace those that the entry has.
func (e entry) add(table Table) {
	terms := maps.Clone(table)
	for _, key := range figureKeys() {
		if value, given := terms[key.Name]; given {
			e.keys[key.Name] = value
			delete(terms, key.Name)
		}
	}
	addTerms(e.terms, "", terms)
}

// addTerms adds a table's values under their paths, which mean the same with quotes or without.
func addTerms(terms map[string]string, prefix string, table Table) {
	for key, value := range table {
		if inner, ok := value.(Table); ok {
			addTerms(terms, prefix+key+".", inner)
		} else {
			terms[prefix+key] = fmt.Sprint(value)
		}
	}
}
