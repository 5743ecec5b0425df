package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// A variant is a system with one value on each of its axes, as it runs on one split.
type variant struct {
	system string
	axes   []results.Axis // those that apply
	method runners.Definition
	alias  string // the method as the config names it, which may be a shorthand
	spec   *settings.Spec

	runFiles []string // the paths of the files that belong to the evaluated split, as the config writes them
}

// A scope is where a system's settings are resolved.
type scope struct {
	split  *split   // that the system runs on; nil if its settings are only checked
	voting []string // the systems whose expansion led here, the outermost first
}

// label names the variant among those of its split.
func (v *variant) label() string { return results.Cell{System: v.system, Axes: v.axes}.Label() }

// A point is one combination of axis values, before its settings are decoded.
type point struct {
	variant
	linker    *linker
	table     grid.Table           // the keys that its method takes
	overrides map[string]*override // by axis key
	given     []string             // the system's keys that are in table
}

// expand returns a system's variants. A key is dropped where it does not
// apply, and variants that then have the same settings are one.
func (e *Experiment) expand(system *grid.System, in scope) ([]*variant, error) {
	points, err := e.points(system, in)
	if err != nil {
		return nil, err
	}
	if err := checkKeysKnown(system, points); err != nil {
		return nil, err
	}
	var variants []*variant
	taken, seen := map[string]bool{"name": true, "method": true}, map[string]bool{}
	for _, p := range points {
		if p.spec, err = p.linker.decodeTable(p.method.Name, p.method.Keys, p.table, true); err != nil {
			return nil, err
		}
		p.runFiles = p.linker.runFiles
		for _, key := range p.given {
			taken[key] = true
		}
		p.axes = slices.DeleteFunc(p.axes, func(axis results.Axis) bool {
			if o := p.overrides[axis.Key]; o != nil {
				taken[axis.Key] = taken[axis.Key] || o.used
				return !o.used
			}
			return axis.Key != "method" && !slices.Contains(p.given, rootKey(axis.Key))
		})
		digest := fmt.Sprint(p.spec.Digest(), p.linker.respelled)
		if !seen[digest] {
			seen[digest] = true
			variants = append(variants, new(p.variant)) // a copy, so that the point can be freed
		}
	}
	return variants, checkKeysTaken(system, points, taken)
}

// points returns every combination of the system's axes, the last varying fastest.
func (e *Experiment) points(system *grid.System, in scope) ([]*point, error) {
	combinations := [][]results.Axis{nil}
	for _, axis := range system.Axes {
		if _, both := system.Fixed[axis.Key]; both || axis.Key == "name" {
			return nil, fmt.Errorf("%s is set both as a key and as grid.%[1]s: keep one", axis.Key)
		}
		var longer [][]results.Axis
		for _, combination := range combinations {
			for _, value := range axis.Values {
				longer = append(longer, append(slices.Clip(combination), results.Axis{Key: axis.Key, Value: value}))
			}
		}
		combinations = longer
	}
	points := make([]*point, len(combinations))
	for i, axes := range combinations {
		var err error
		if points[i], err = e.point(system, axes, in); err != nil {
			return nil, err
		}
	}
	return points, nil
}

func (e *Experiment) point(system *grid.System, axes []results.Axis, in scope) (*point, error) {
	p := &point{
		variant: variant{system: system.Name(), axes: axes}, linker: &linker{Experiment: e, scope: in}, overrides: map[string]*override{},
	}
	table := system.Fixed
	for _, axis := range axes {
		o, err := e.override(axis)
		if err != nil {
			return nil, fmt.Errorf("grid.%q: %w", axis.Key, err)
		} else if o != nil {
			p.overrides[axis.Key], p.linker.overrides = o, append(p.linker.overrides, o)
		} else {
			table = grid.With(table, axis.Key, axis.Value)
		}
	}
	p.alias, _ = table["method"].(string)

	// A retrieve system may name a [retrievers] table as its method, and add to it.
	merged := grid.Table{}
	if named, ok := p.linker.namedMethod(p.alias); ok {
		maps.Copy(merged, named)
		table = grid.With(table, "method", named["method"])
	}
	maps.Copy(merged, table)

	nameOf := func(d runners.Definition) string { return d.Name }
	var err error
	p.method, p.table, err = choose("method", merged, e.methods, nameOf)
	preset := p.method.ShortFor
	if err == nil && preset != nil {
		maps.Copy(p.table, preset)
		p.method, p.table, err = choose("method", p.table, e.methods, nameOf)
	}
	if err != nil {
		return nil, err
	}

	applicable := settings.Names(settings.Applicable(p.method.Keys, p.table))
	maps.DeleteFunc(p.table, func(key string, _ any) bool { return !slices.Contains(applicable, key) })
	for key, value := range table {
		if fixed, ok := preset[key]; slices.Contains(applicable, key) && (!ok || fmt.Sprint(fixed) == fmt.Sprint(value)) {
			p.given = append(p.given, key)
		}
	}
	return p, nil
}

func (l *linker) namedMethod(name string) (grid.Table, bool) {
	if l.task != datasets.Retrieve {
		return nil, false
	}
	return l.table(grid.Retrievers, name)
}

// override returns the override that an axis stands for, or nil if the axis is
// over one of the system's own keys.
func (e *Experiment) override(axis results.Axis) (*override, error) {
	section, path, _ := strings.Cut(axis.Key, ".")
	tables := e.config.Named(section)
	if tables == nil || section == grid.Checks || path == "" {
		return nil, nil
	}
	name, path, err := grid.CutName(strings.TrimSuffix(section, "s"), path, slices.Collect(maps.Keys(tables)))
	if err != nil {
		return nil, err
	} else if path == "" {
		return nil, errors.New("add the key to vary, as in \"models.llama.temperature\"")
	}
	if section == grid.Models {
		spec, err := (&linker{Experiment: e}).model(name)
		if err != nil {
			return nil, err
		}
		whole, _ := spec.Key(path)
		if root, _ := spec.Key(rootKey(path)); whole.Operational || root.Operational {
			return nil, fmt.Errorf("%s has no part in a cell's identity, so it can't be an axis: declare a model for each value", path)
		}
	}
	return &override{section: section, name: name, path: path, value: axis.Value}, nil
}

// systemKeys returns the keys that a system sets, on an axis or not.
func systemKeys(system *grid.System, points []*point) []string {
	keys := slices.Sorted(maps.Keys(system.Fixed))
	for _, axis := range system.Axes {
		if points[0].overrides[axis.Key] != nil {
			keys = append(keys, axis.Key)
		} else {
			keys = append(keys, rootKey(axis.Key))
		}
	}
	return keys
}

// checkKeysKnown refuses a key that none of the system's methods has. It comes
// before decoding, which would report a misspelt key as a missing one.
func checkKeysKnown(system *grid.System, points []*point) error {
	known, methods := []string{"name", "method", "grid"}, []string(nil)
	for _, p := range points {
		if !slices.Contains(methods, p.alias) {
			methods, known = append(methods, p.alias), append(known, settings.Names(p.method.Keys)...)
		}
	}
	for _, key := range systemKeys(system, points) {
		if !slices.Contains(known, key) && points[0].overrides[key] == nil {
			return fmt.Errorf("%w for method %s", suggest.Unknown("key", key, known), strings.Join(methods, ", "))
		}
	}
	return nil
}

// checkKeysTaken refuses a key that would be dropped from every variant.
func checkKeysTaken(system *grid.System, points []*point, taken map[string]bool) error {
	for _, name := range systemKeys(system, points) {
		if taken[name] {
			continue
		}
		if o := points[0].overrides[name]; o != nil {
			return fmt.Errorf("grid.%q has no effect: no cell of the system uses %s.%s", name, o.section, o.name)
		}
		var when settings.When
		for _, p := range points {
			for _, key := range p.method.Keys {
				if key.Name == name {
					when.Key = cmp.Or(when.Key, key.When.Key)
					when.Is = append(when.Is, key.When.Is...)
				}
			}
		}
		if when.Key == "" {
			return fmt.Errorf("key %q has no effect: method %q already decides it", name, points[0].alias)
		}
		slices.Sort(when.Is)
		return fmt.Errorf("key %q has no effect: it applies only when %s is %s", name, when.Key, strings.Join(slices.Compact(when.Is), " or "))
	}
	return nil
}

// rootKey returns the first key of a dotted path.
func rootKey(path string) string {
	root, _, _ := strings.Cut(path, ".")
	return root
}
