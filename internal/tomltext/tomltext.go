// Package tomltext reads TOML with BurntSushi/toml, and adds what a config needs
// beside it: no value dropped in silence, a limit on nesting, errors that name
// a likely cause, and values written on one line.
package tomltext

import (
	"fmt"
	"maps"
	"slices"

	"github.com/BurntSushi/toml"
)

// A Table is a TOML table. Every list in it is a []any.
type Table = map[string]any

// Decode returns the tables of text, and their keys in the order of the text.
//
// Each [[table]] is decoded alone. The library carries what it knows of a key from
// one to the next, so that after "grid.a = [1]" in one system, it would drop
// "grid.a.b" from a later system that also has "grid.a.c".
func Decode(text string) (Table, []toml.Key, error) {
	parts, err := split(text)
	if err != nil {
		return nil, nil, err
	}
	root := Table{}
	var keys []toml.Key
	for _, part := range parts {
		tables := Table{}
		meta, err := toml.Decode(part.text, &tables)
		if err != nil {
			return nil, nil, part.syntaxError(err)
		}
		clash := lostKey(tables, &meta)
		if clash == nil {
			clash = merge(root, tables)
		}
		if clash != nil {
			return nil, nil, fmt.Errorf("line %d or below: %s is given twice, or as both a value and a table", part.line, clash)
		}
		keys = append(keys, meta.Keys()...)
	}
	return plainLists(root).(Table), keys, nil
}

// lostKey returns a key whose value the library has dropped in silence,
// as it does when "grid.a = [1]" and "grid.a.b = [2]" are in one table.
func lostKey(tables Table, meta *toml.MetaData) toml.Key {
	values := map[string]int{} // for each key, how many were kept
	isTable := map[string]bool{}
	var visit func(key toml.Key, value any, inList bool)
	visit = func(key toml.Key, value any, inList bool) {
		switch value := value.(type) {
		case Table:
			for name, inner := range value {
				path := append(slices.Clip(key), name)
				values[path.String()]++
				_, table := inner.(Table)
				isTable[path.String()] = table && !inList
				visit(path, inner, inList)
			}
		case []Table:
			visit(key, value[0], inList)
		case []any:
			for _, element := range value {
				visit(key, element, true)
			}
		}
	}
	visit(nil, tables, false)
	for _, key := range meta.Keys() {
		values[key.String()]--
		if values[key.String()] < 0 || isTable[key.String()] && meta.Type(key...) != "Hash" {
			return key
		}
	}
	return nil
}

// merge adds the tables of a later part to root, and returns any key that both give a value.
func merge(root, later Table) toml.Key {
	for _, name := range slices.Sorted(maps.Keys(later)) {
		table, _ := root[name].(Table)
		list, _ := root[name].([]Table)
		if list != nil {
			table = list[len(list)-1]
		}
		moreKeys, _ := later[name].(Table)
		moreTables, _ := later[name].([]Table)
		switch {
		case root[name] == nil:
			root[name] = later[name]
		case list != nil && moreTables != nil:
			root[name] = append(list, moreTables...)
		case table != nil && moreKeys != nil:
			if clash := merge(table, moreKeys); clash != nil {
				return append(toml.Key{name}, clash...)
			}
		default:
			return toml.Key{name}
		}
	}
	return nil
}

// plainLists gives a list of [[tables]] the type that any other list has.
func plainLists(value any) any {
	switch value := value.(type) {
	case Table:
		for key, inner := range value {
			value[key] = plainLists(inner)
		}
	case []Table:
		list := make([]any, len(value))
		for i, table := range value {
			list[i] = plainLists(table)
		}
		return list
	}
	return value
}
