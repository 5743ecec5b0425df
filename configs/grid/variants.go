package grid

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// A Variant is a system with one value on each of its axes, as it runs on some split.
type Variant struct {
	System string
	Axes   []results.Axis // those that apply to it
	Method runners.Definition
	Spec   *settings.Spec

	// RunFiles are the paths, as the config writes them, of the files that belong to the evaluated split.
	RunFiles []string

	writtenMethod string         // as the config names it, which may be a shorthand
	writtenSpec   *settings.Spec // of a later repeat, before its seeds were changed
}

// label names the variant among those of its split.
func (v *Variant) label() string { return results.Cell{System: v.System, Axes: v.Axes}.WrittenLabel() }

// A point is one combination of axis values, before its settings are decoded.
type point struct {
	Variant
	linker    *linker
	table     Table                // the keys that its method takes
	overrides map[string]*override // by the key of their axis
	given     []string             // the system's keys that are in table
}

// expand returns a system's variants. A key is dropped where it does not
// apply, and variants that then have the same settings become one.
func expand(r *resolver, system *System, in scope) ([]*Variant, error) {
	system, repeats, err := takeRepeats(r.grid, system)
	if err != nil {
		return nil, err
	}
	combinations, err := combinationsOf(system)
	if err != nil {
		return nil, err
	}
	points := make([]*point, len(combinations))
	for i, axes := range combinations {
		points[i], err = newPoint(&linker{resolver: r, scope: in}, system, axes)
		if err != nil {
			return nil, err
		}
	}
	if err := checkKeysKnown(system, points); err != nil {
		return nil, err
	}

	var variants []*Variant
	used, seen := map[string]bool{"name": true, "method": true}, map[string]*Variant{}
	for _, p := range points {
		if err := p.decode(used); err != nil {
			return nil, err
		}
		// A respelled value stays apart from the same value as written, as it was in format 1.
		identity := fmt.Sprint(p.Spec.Digest(), p.linker.respelled)
		if seen[identity] == nil {
			seen[identity] = new(p.Variant) // a copy, so that the point can be freed
			variants = append(variants, seen[identity])
		} else if err := checkNoTwin(seen[identity], &p.Variant); err != nil {
			return nil, err
		}
	}
	labelFiles(r.grid, system, variants)
	return withRepeats(r.grid, variants, repeats), checkKeysUsed(system, points, used)
}

// combinationsOf returns every combination of the system's axes, the last varying fastest.
func combinationsOf(system *System) ([][]results.Axis, error) {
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
	return combinations, nil
}

func newPoint(l *linker, system *System, axes []results.Axis) (*point, error) {
	p := &point{Variant: Variant{System: system.Name(), Axes: axes}, linker: l, overrides: map[string]*override{}}
	table := system.Fixed
	for _, axis := range axes {
		o, err := overrideOf(l.resolver, axis)
		switch {
		case err != nil:
			return nil, fmt.Errorf("grid.%q: %w", axis.Key, err)
		case o != nil:
			p.overrides[axis.Key], l.overrides = o, append(l.overrides, o)
		default:
			table = With(table, axis.Key, axis.Value)
		}
	}
	p.writtenMethod, _ = table["method"].(string)

	// Where retrievers are methods, a system may name a [retrievers] table as its method, and add to it.
	merged := Table{}
	if l.grid.Task.OnlyRanks() {
		if retriever, ok := l.table(Retrievers, p.writtenMethod); ok {
			maps.Copy(merged, retriever)
			table = With(table, "method", retriever["method"])
		}
	}
	maps.Copy(merged, table)

	var preset Table
	var err error
	p.Method, p.table, preset, err = takeMethod(merged, l.grid.Methods)
	if err != nil {
		return nil, err
	}

	applicable := settings.Names(settings.Applicable(p.Method.Keys, p.table))
	maps.DeleteFunc(p.table, func(key string, _ any) bool { return !slices.Contains(applicable, key) })
	for key, value := range table {
		fixed, isPreset := preset[key]
		if slices.Contains(applicable, key) && (!isPreset || fmt.Sprint(fixed) == fmt.Sprint(value)) {
			p.given = append(p.given, key)
		}
	}
	return p, nil
}

// takeMethod is takeRow for a table's method. A shorthand gives the method that it stands for, and its preset keys join the rest.
func takeMethod(table Table, methods []runners.Definition) (method runners.Definition, rest, preset Table, err error) {
	method, rest, err = takeRow("method", table, methods, methodName)
	preset = method.ShortFor
	if err == nil && preset != nil {
		maps.Copy(rest, preset)
		method, rest, err = takeRow("method", rest, methods, methodName)
	}
	return method, rest, preset, err
}

func methodName(d runners.Definition) string { return d.Name }

// decode gives the point its spec, and drops the axes that have no effect on it.
// It adds those of the system's keys that have one to used.
func (p *point) decode(used map[string]bool) error {
	var err error
	p.Spec, err = p.linker.decodeTable(p.Method.Name, p.Method.Keys, p.table, true)
	if err != nil {
		return err
	}
	p.RunFiles = p.linker.runFiles
	for _, key := range p.given {
		used[key] = true
	}
	for key, o := range p.overrides {
		used[key] = used[key] || o.used
	}
	p.Axes = slices.DeleteFunc(p.Axes, func(axis results.Axis) bool {
		if o := p.overrides[axis.Key]; o != nil {
			return !o.used
		}
		return axis.Key != "method" && !slices.Contains(p.given, rootKey(axis.Key))
	})
	return nil
}

// overrideOf returns the override that an axis stands for, or nil if the axis is over one of the system's own keys.
func overrideOf(r *resolver, axis results.Axis) (*override, error) {
	section, path, _ := strings.Cut(axis.Key, ".")
	tables := r.config.Named(section)
	if tables == nil || section == Checks || path == "" {
		return nil, nil
	}
	name, path, err := CutName(strings.TrimSuffix(section, "s"), path, slices.Collect(maps.Keys(tables)))
	if err != nil {
		return nil, err
	}
	if path == "" {
		return nil, errors.New(`add the key to vary, as in "models.llama.temperature"`)
	}
	if section == Models {
		whole, _ := r.grid.Models[name].Key(path)
		root, _ := r.grid.Models[name].Key(rootKey(path))
		if whole.Operational || root.Operational {
			return nil, fmt.Errorf("%s has no part in a cell's identity, so it can't be an axis: declare a model for each value", path)
		}
	}
	return &override{section: section, name: name, path: path, value: axis.Value}, nil
}

// systemKeys returns the keys that a system sets, on an axis or not.
func systemKeys(system *System, points []*point) []string {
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
func checkKeysKnown(system *System, points []*point) error {
	known := []string{"name", "method", "grid", repeatsKey}
	var methods []string
	for _, p := range points {
		if !slices.Contains(methods, p.writtenMethod) {
			methods = append(methods, p.writtenMethod)
			known = append(known, settings.Names(p.Method.Keys)...)
		}
	}
	for _, key := range systemKeys(system, points) {
		if !slices.Contains(known, key) && points[0].overrides[key] == nil {
			unknown := suggest.Unknown("key", key, known)
			return fmt.Errorf("%w for method %s%s", unknown, strings.Join(methods, ", "), placeOfKey(points[0].linker.resolver, key))
		}
	}
	return nil
}

// placeOfKey says where a key belongs that was given to a system, if it is one of the config or of a model.
func placeOfKey(r *resolver, key string) string {
	if _, ok := settings.Find(Keys(), key); ok {
		return ": it belongs at the top of the config, above the first table"
	}
	for _, keys := range r.providerKeys {
		if _, ok := settings.Find(keys, key); ok {
			return ": if it is meant for a model, it belongs in that [models] table"
		}
	}
	return ""
}

// checkKeysUsed refuses a key that was dropped from every variant.
func checkKeysUsed(system *System, points []*point, used map[string]bool) error {
	for _, name := range systemKeys(system, points) {
		if used[name] {
			continue
		}
		if o := points[0].overrides[name]; o != nil {
			return fmt.Errorf("grid.%q has no effect: no cell of the system uses %s.%s", name, o.section, o.name)
		}
		var when settings.When
		for _, p := range points {
			for _, key := range p.Method.Keys {
				if key.Name == name {
					when.Key = cmp.Or(when.Key, key.When.Key)
					when.Is = append(when.Is, key.When.Is...)
				}
			}
		}
		if when.Key == "" {
			return fmt.Errorf("key %q has no effect: method %q already decides it", name, points[0].writtenMethod)
		}
		slices.Sort(when.Is)
		values := strings.Join(slices.Compact(when.Is), " or ")
		return fmt.Errorf("key %q has no effect: it applies only when %s is %s", name, when.Key, values)
	}
	return nil
}
