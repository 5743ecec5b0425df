package grid

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/settings"
)

// Set applies an assignment of the form PATH=VALUE. Systems and datasets are
// found by name, and a path that ends at a table replaces all of it.
func (c *Config) Set(assignment string) error {
	path, value, err := settings.ParseAssignment(assignment)
	if err != nil {
		return err
	}
	switch section, rest, _ := strings.Cut(path, "."); section {
	case Models, Retrievers, Checks:
		err = c.setNamed(section, rest, value)
	case Published:
		if rest != "" {
			return fmt.Errorf("%s: the figures are replaced as a whole, as in published=[{source = …}]: to change one, edit the config", path)
		}
		c.Published, err = takeList(Table{Published: value}, Published)
	case Datasets, Datasets + "s":
		err = c.setDataset(rest, value)
	case Systems, Systems + "s":
		err = c.setSystem(rest, value)
	default:
		c.Top = With(c.Top, path, value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

var errWantTable = errors.New("this is a whole table: give it as {key = value, …}, or add a key to the path")

// edit returns table with the value at path, or the value itself for an empty path.
func edit(table Table, path string, value any) (Table, error) {
	if path != "" {
		return With(table, path, value), nil
	}
	if whole, ok := value.(Table); ok {
		return whole, nil
	}
	return nil, errWantTable
}

func (c *Config) setNamed(section, path string, value any) error {
	tables := c.Named(section)
	name, rest, err := CutName(strings.TrimSuffix(section, "s"), path, slices.Collect(maps.Keys(tables)))
	if _, whole := value.(Table); err != nil && whole && path != "" {
		name, err = strings.Trim(path, `"`), nil
		c.Added = append(c.Added, section+"."+name)
	}
	if err != nil {
		return err
	}
	for _, s := range c.Systems { // a plain value pins an axis
		s.Axes = slices.DeleteFunc(s.Axes, func(a Axis) bool { return a.Key == section+"."+name+"."+rest })
	}
	tables[name], err = edit(tables[name], rest, value)
	return err
}

func (c *Config) setDataset(path string, value any) error {
	names := make([]string, len(c.Datasets))
	for i, table := range c.Datasets {
		names[i], _ = table["name"].(string)
	}
	name, rest, err := CutName("dataset", path, names)
	if err != nil {
		return err
	}
	i := slices.Index(names, name)
	table, err := edit(c.Datasets[i], rest, value)
	if err == nil {
		c.Datasets[i] = named(table, name)
	}
	return err
}

func (c *Config) setSystem(path string, value any) error {
	names := make([]string, len(c.Systems))
	for i, system := range c.Systems {
		names[i] = system.Name()
	}
	name, rest, err := CutName("system", path, names)
	if err != nil {
		return err
	}
	i := slices.Index(names, name)
	s := c.Systems[i]
	s.Fixed = named(s.Fixed, name) // a system named for its method keeps the name if that changes

	key, isAxis := strings.CutPrefix(rest, "grid.")
	key = strings.Trim(key, `"`)
	onAxis := slices.IndexFunc(s.Axes, func(a Axis) bool { return a.Key == key })
	switch {
	case rest == "":
		table, err := edit(nil, "", value)
		if err == nil {
			c.Systems[i], err = newSystem(named(table, name), nil)
		}
		return err
	case rest == "grid":
		return s.setGrid(value)
	case isAxis:
		values, ok := value.([]any)
		if !ok {
			values = []any{value}
		}
		delete(s.Fixed, key)
		if onAxis < 0 || len(values) == 0 {
			return s.addAxes(key, values)
		}
		s.Axes[onAxis].Values = values
	default:
		if onAxis >= 0 { // a plain value pins the axis
			s.Axes = slices.Delete(s.Axes, onAxis, onAxis+1)
		}
		s.Fixed = With(s.Fixed, rest, value)
	}
	return nil
}

// named gives table the name if it has none.
func named(table Table, name string) Table {
	if _, ok := table["name"]; ok {
		return table
	}
	return With(table, "name", name)
}

// FormatTable makes the table of a format's keys from assignments such as columns.label=rating.
// It refuses the keys of givenBy, which says how the command takes each of those instead.
func FormatTable(format datasets.Format, assignments []string, givenBy map[string]string) (Table, error) {
	table := Table{}
	for _, assignment := range assignments {
		path, value, err := settings.ParseAssignment(assignment)
		if err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
		keys := strings.SplitN(path, ".", 2) // a format's tables hold no others, so further dots are part of a key
		if advice, refused := givenBy[keys[0]]; refused {
			return nil, fmt.Errorf("--set %s: %s", path, advice)
		}
		table = withKeys(table, keys, value)
	}
	_, err := takeFolder(format, table, files.NewFinder(".", ".", nil))
	return table, err
}
