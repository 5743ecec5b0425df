package grid

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/settings"
)

// takeRow returns the registry row that a table names under key, and a copy of the table without that key.
func takeRow[Row any](key string, table Table, rows []Row, nameOf func(Row) string) (Row, Table, error) {
	if name, ok := table[key].(string); ok {
		row, err := suggest.Find(key, name, rows, nameOf)
		rest := maps.Clone(table)
		delete(rest, key)
		return row, rest, err
	}
	var none Row
	if _, given := table[key]; given {
		return none, nil, fmt.Errorf("key %q: want one name in quotes (a system's axes go under grid)", key)
	}
	if err := checkMisspelt(key, table); err != nil {
		return none, nil, err
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = nameOf(row)
	}
	return none, nil, fmt.Errorf("key %q is missing: choose from %s", key, strings.Join(names, ", "))
}

// checkMisspelt refuses a table that lacks a key but has one that is spelt nearly like it.
func checkMisspelt(missing string, table Table) error {
	if misspelt, ok := suggest.Nearest(missing, slices.Sorted(maps.Keys(table))); ok {
		return suggest.Unknown("key", misspelt, []string{missing})
	}
	return nil
}

// takeKeys removes some keys from a table, and decodes them.
func takeKeys(table Table, keys ...settings.Key) (*settings.Spec, error) {
	taken := Table{}
	for _, key := range keys {
		if value, ok := table[key.Name]; ok {
			taken[key.Name] = value
			delete(table, key.Name)
		}
	}
	return settings.Decode("", keys, taken, nil)
}

// withDottedKeys returns a copy of table in which the keys of one inner table have dotted names.
func withDottedKeys(table Table, name string) (Table, error) {
	inner, ok := table[name].(Table)
	if !ok {
		return nil, fmt.Errorf("key %q: want a table, as in %[1]s = { key = value }", name)
	}
	table = maps.Clone(table)
	delete(table, name)
	for key, value := range inner {
		table[name+"."+key] = value
	}
	return table, nil
}

// rootKey returns the first key of a dotted path.
func rootKey(path string) string {
	root, _, _ := strings.Cut(path, ".")
	return root
}
