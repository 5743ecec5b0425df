package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/settings"
)

const seedKey = training.Train + ".seed"

// decodeModel returns the spec of a [models] table, plain or derived.
func (l *linker) decodeModel(table grid.Table) (*settings.Spec, error) {
	_, from := table[training.From]
	_, train := table[training.Train]
	_, soup := table[training.Soup]
	switch {
	case soup && (from || train):
		return nil, errors.New(`a soup takes its base from its members: remove "from" and "train"`)
	case soup:
		return l.decodeSoup(table)
	case from:
		return l.decodeFrom(table)
	}
	if _, plain := table["provider"]; !plain {
		for _, key := range []string{training.From, training.Soup} {
			if slip, ok := suggest.Nearest(key, slices.Sorted(maps.Keys(table))); ok {
				return nil, suggest.Unknown("key", slip, []string{key})
			}
		}
	}
	if train {
		return nil, errors.New(`key "from" is missing: "train" goes in a table of its own, which names the model to start from`)
	}
	provider, table, err := choose("provider", table, l.registry.Providers, providerName)
	if err != nil {
		return nil, err
	}
	return l.decode(provider.Name, l.providerKeys[provider.Name], table)
}

// base returns a model that another derives from.
func (l *linker) base(name string) (*settings.Spec, error) {
	linked, err := l.link(settings.Model, name)
	spec, _ := linked.(*settings.Spec)
	return spec, err
}

func providerName(p models.Provider) string { return p.Name }

func (l *linker) providerOf(spec *settings.Spec) models.Provider {
	provider, _ := suggest.Find("provider", spec.Type, l.registry.Providers, providerName) // the spec was decoded with it
	return provider
}

// decodeFrom decodes a table that names a base. Without "train" it is the base
// with other settings, whatever that is derived from.
func (l *linker) decodeFrom(table grid.Table) (*settings.Spec, error) {
	name, ok := table[training.From].(string)
	if !ok {
		return nil, errors.New(`key "from": want the name of a [models] table in quotes`)
	}
	base, err := l.base(name)
	if err != nil {
		return nil, fmt.Errorf(`key "from": %w`, err)
	}
	provider := l.providerOf(base)
	if _, train := table[training.Train]; !train {
		table = maps.Clone(table)
		delete(table, training.From)
		return l.inherit(base, l.keysOf(base), l.keysOf(base), table)
	}
	if provider.TrainKeys == nil {
		return nil, fmt.Errorf(`key "train": provider %q can't fine-tune: start from a model of %s`, provider.Name, l.trainingProviders())
	}
	if table, err = flatten(table, training.Train); err != nil {
		return nil, err
	}
	table[training.From] = base
	own := training.TrainKeys(provider)
	spec, err := l.inherit(base, provider.AllKeys(), append(provider.AllKeys(), own...), table)
	if err == nil {
		_, err = l.datasetsOf(spec, nil)
	}
	return spec, err
}

func (l *linker) trainingProviders() string {
	var names []string
	for _, provider := range l.registry.Providers {
		if provider.TrainKeys != nil {
			names = append(names, provider.Name)
		}
	}
	return strings.Join(names, ", ")
}

func (l *linker) decodeSoup(table grid.Table) (*settings.Spec, error) {
	table, err := flatten(table, training.Soup)
	if err != nil {
		return nil, err
	}
	var names []string
	if list, err := settings.Decode("", []settings.Key{{Name: "of", Kind: settings.Texts}}, grid.Table{"of": table["soup.of"]}, nil); err == nil {
		names = list.Texts("of")
	}
	if len(names) == 0 {
		return nil, errors.New(`key "soup.of" is missing, or is not the name of a model in quotes or a list of names`)
	}
	delete(table, "soup.of")
	_, seeded := table["soup.seeds"]
	own := training.SoupKeys(len(names))
	for i, name := range names {
		if table[own[i].Name], err = l.member(name, seeded); err != nil {
			return nil, fmt.Errorf(`key "soup.of": %w`, err)
		}
	}
	first := table[own[0].Name].(*settings.Spec)
	for i, name := range names {
		if a, b := rootOf(first), rootOf(table[own[i].Name].(*settings.Spec)); a != b {
			return nil, fmt.Errorf(`key "soup.of": %q starts from %s and %q from %s: a soup's members must be tuned from one base`, names[0], a, name, b)
		}
	}
	keys := l.providerOf(first).AllKeys()
	spec, err := l.inherit(first, keys, slices.Concat(keys, own), table)
	if err != nil {
		return nil, err
	}
	seeds := spec.Floats("soup.seeds")
	distinct := slices.Compact(slices.Sorted(slices.Values(seeds)))
	if seeded && (len(seeds) == 0 || len(distinct) < len(seeds) || slices.ContainsFunc(seeds, func(x float64) bool { return x != math.Trunc(x) })) {
		return nil, errors.New(`key "soup.seeds": want distinct whole numbers, as in [1, 2, 3]`)
	}
	return spec, nil
}

// rootOf names the plain model that a derived one goes back to, whose keys for
// its weights it has inherited.
func rootOf(spec *settings.Spec) string {
	root := spec.Type + " model " + cmp.Or(spec.Text("identity"), spec.Text("model"))
	if revision := spec.Text("revision"); revision != "" && revision != "main" && !spec.Has("identity") {
		root += "@" + revision
	}
	return root
}

// member returns a model that goes into a soup. If the soup has seeds, the
// model's own is left out, so that an axis over it does not multiply the soup.
func (l *linker) member(name string, seeded bool) (*settings.Spec, error) {
	if all := l.overrides; seeded {
		l.overrides = slices.DeleteFunc(slices.Clone(all), func(o *override) bool { return o.section == grid.Models && o.name == name && o.path == seedKey })
		defer func() { l.overrides = all }()
	}
	spec, err := l.base(name)
	switch {
	case err != nil:
		return nil, err
	case !training.IsTuned(spec):
		return nil, fmt.Errorf(`model %q is not fine-tuned: name a table that has "from" and "train"`, name)
	case l.providerOf(spec).TrainsRemotely:
		return nil, fmt.Errorf("provider %q keeps the weights of model %q, so they can't be averaged", spec.Type, name)
	case !seeded:
		return spec, nil
	}
	keys := slices.DeleteFunc(l.keysOf(spec), func(key settings.Key) bool { return key.Name == seedKey })
	if spec, err = l.inherit(spec, keys, keys, nil); err == nil {
		spec.Name = name
	}
	return spec, err
}

// keysOf returns the keys that a model's spec was decoded with.
func (l *linker) keysOf(spec *settings.Spec) []settings.Key {
	provider := l.providerOf(spec)
	switch {
	case training.IsTuned(spec):
		return append(provider.AllKeys(), training.TrainKeys(provider)...)
	case training.IsDerived(spec):
		return append(provider.AllKeys(), training.SoupKeys(len(training.Ingredients(spec)))...)
	}
	return provider.AllKeys()
}

// inherit decodes a table with keys, taking those of inherited that it lacks from base.
func (l *linker) inherit(base *settings.Spec, inherited, keys []settings.Key, table grid.Table) (*settings.Spec, error) {
	fixed := []string{"provider"}
	if len(keys) > len(l.providerOf(base).AllKeys()) { // the model is derived, and these would name other weights
		fixed = append(fixed, "model", "revision", "identity")
	}
	for _, key := range fixed {
		if _, given := table[key]; given {
			return nil, fmt.Errorf("key %q is decided by model %q, which this one derives from: set it there", key, base.Name)
		}
	}
	merged := grid.Table{}
	for key, value := range base.All() {
		if _, ok := settings.Find(inherited, key.Name); ok {
			merged[key.Name] = value
		}
	}
	maps.Copy(merged, table)
	applicable := settings.Names(settings.Applicable(keys, merged))
	maps.DeleteFunc(merged, func(key string, _ any) bool { return table[key] == nil && !slices.Contains(applicable, key) })
	return l.decode(base.Type, append(keys, settings.Key{Name: training.Train}), merged) // so that a misspelt "train" is recognised
}

// flatten returns a copy of table in which the keys of one inner table have dotted names.
func flatten(table grid.Table, name string) (grid.Table, error) {
	inner, ok := table[name].(grid.Table)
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
