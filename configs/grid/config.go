// Package grid turns an experiment's TOML file into plain values: datasets with their splits, and jobs with
// their cells. It checks every key and follows every reference, but loads no dataset and builds no method.
package grid

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/internal/tomltext"
)

// A Table is a TOML table.
type Table = map[string]any

// The top-level keys that hold tables.
const (
	Datasets   = "dataset"
	Systems    = "system"
	Models     = "models"
	Retrievers = "retrievers"
	Checks     = "checks"
	Published  = "published"
)

// A Config is a parsed file.
type Config struct {
	Top        Table // the keys outside any table
	Datasets   []Table
	Systems    []*System
	Models     map[string]Table
	Retrievers map[string]Table
	Checks     map[string]Table
	Published  []Table

	Added []string // the paths of the named tables that Set added, such as "models.small"

	assigned []string // the paths whose values assign has changed
}

// A System is a [[system]] table.
type System struct {
	Fixed Table  // its keys, less "grid"
	Axes  []Axis // in the order of the file
}

// An Axis is a key under "grid". The key of an axis over another table's
// setting is a path, such as "models.llama.temperature".
type Axis struct {
	Key    string
	Values []any
}

// Name returns the system's name, which is its method's if it has none of its own.
func (s *System) Name() string {
	name, _ := s.Fixed["name"].(string)
	method, _ := s.Fixed["method"].(string)
	return cmp.Or(name, method)
}

// Parse reads the text of a config.
func Parse(text string) (*Config, error) {
	root, keys, err := tomltext.Decode(text)
	if err != nil {
		return nil, err
	}
	c := &Config{Top: root}
	var systems []Table
	var errs [6]error
	c.Datasets, errs[0] = takeList(root, Datasets)
	systems, errs[1] = takeList(root, Systems)
	c.Models, errs[2] = takeNamed(root, Models)
	c.Retrievers, errs[3] = takeNamed(root, Retrievers)
	c.Checks, errs[4] = takeNamed(root, Checks)
	c.Published, errs[5] = takeList(root, Published)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	order := axisOrder(keys)
	for i, table := range systems {
		system, err := newSystem(table, order[i])
		if err != nil {
			return nil, err
		}
		c.Systems = append(c.Systems, system)
	}
	return c, nil
}

// takeList removes an array of tables from root.
func takeList(root Table, key string) ([]Table, error) {
	value, given := root[key]
	delete(root, key)
	list, ok := value.([]any)
	tables := make([]Table, len(list))
	for i := 0; ok && i < len(list); i++ {
		tables[i], ok = list[i].(Table)
	}
	if given && !ok {
		return nil, fmt.Errorf("each %s is a table that begins [[%s]], with double brackets", key, key)
	}
	return tables, nil
}

// takeNamed removes a table of named tables from root.
func takeNamed(root Table, key string) (map[string]Table, error) {
	value, given := root[key]
	delete(root, key)
	named, ok := value.(Table)
	tables := map[string]Table{}
	for name, value := range named {
		table, isTable := value.(Table)
		tables[name] = table
		ok = ok && isTable
	}
	if given && !ok {
		return nil, fmt.Errorf("each of the %s is a table that begins [%s.NAME]", key, key)
	}
	return tables, nil
}

func newSystem(table Table, order []string) (*System, error) {
	s := &System{Fixed: table}
	grid, given := table["grid"]
	delete(table, "grid")
	if given {
		if err := s.setGrid(grid); err != nil {
			return nil, fmt.Errorf("system %q: %w", s.Name(), err)
		}
	}
	place := func(a Axis) int { return slices.Index(order, a.Key) }
	slices.SortStableFunc(s.Axes, func(a, b Axis) int { return place(a) - place(b) })
	return s, nil
}

// setGrid replaces the system's axes.
func (s *System) setGrid(grid any) error {
	s.Axes = nil
	if _, ok := grid.(Table); !ok {
		return errors.New(`"grid" holds axes, as in grid.k = [1, 3, 5]`)
	}
	return s.addAxes("", grid)
}

// addAxes adds the axis key, or those below it if value is a table: a path
// means the same with its quotes or without.
func (s *System) addAxes(key string, value any) error {
	if table, ok := value.(Table); ok {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if err := s.addAxes(strings.TrimPrefix(key+"."+name, "."), table[name]); err != nil {
				return err
			}
		}
		return nil
	}
	values, _ := value.([]any)
	if len(values) == 0 {
		return fmt.Errorf("grid.%s must be a list of one value or more", key)
	}
	if slices.ContainsFunc(s.Axes, func(a Axis) bool { return a.Key == key }) {
		return fmt.Errorf("grid.%s is given twice", key)
	}
	s.Axes = append(s.Axes, Axis{key, values})
	return nil
}

// Named returns the [models], [retrievers] or [checks] tables, and nil for any other section.
func (c *Config) Named(section string) map[string]Table {
	switch section {
	case Models:
		return c.Models
	case Retrievers:
		return c.Retrievers
	case Checks:
		return c.Checks
	}
	return nil
}

// CutName splits a path into the name that it begins with and the rest. Names
// may hold dots, as "llama3.1" does, so the longest that fits is taken.
func CutName(what, path string, names []string) (name, rest string, err error) {
	found := false
	for _, candidate := range names {
		for _, spelling := range []string{candidate, `"` + candidate + `"`} {
			if after, ok := strings.CutPrefix(path+".", spelling+"."); ok && len(candidate) >= len(name) {
				name, rest, found = candidate, strings.TrimSuffix(after, "."), true
			}
		}
	}
	if !found {
		first, _, _ := strings.Cut(path, ".")
		return "", "", suggest.Unknown(what, first, names)
	}
	return name, rest, nil
}

// With returns a copy of table in which the dotted path has the given value.
// The last key of a longer path may hold dots if it is in quotes, as in label_map."U.S.".
func With(table Table, path string, value any) Table {
	keys := strings.Split(path, ".")
	if outer, last, quoted := strings.Cut(path, `."`); quoted && strings.Index(last, `"`) == len(last)-1 {
		keys = append(strings.Split(outer, "."), last)
	}
	return withKeys(table, keys, value)
}

func withKeys(table Table, keys []string, value any) Table {
	edited := Table{}
	maps.Copy(edited, table)
	key := strings.Trim(keys[0], `"`)
	if len(keys) > 1 {
		inner, _ := table[key].(Table)
		value = withKeys(inner, keys[1:], value)
	}
	edited[key] = value
	return edited
}
