package grid

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// A system with "repeats" has a variant for each repeat. The first has the settings as they are written, and so shares
// its replies and trained models with the same system without the key. Each later one has other seeds throughout.

const (
	repeatsKey = "repeats"
	maxRepeats = 1000
)

// SystemKeys returns the keys that a [[system]] has whatever its method.
func SystemKeys() []settings.Key {
	return []settings.Key{{
		Name: repeatsKey, Kind: settings.Int, Range: settings.Between(1, maxRepeats),
		Help: "run the system so many times, each with other seeds and newly sampled replies; " +
			"tables give the mean and the standard deviation, and in a vote each repeat is a voter",
	}}
}

// takeRepeats returns a system without its key "repeats", and the number of repeats.
// If its method has a key of that name, the key is the method's.
func takeRepeats(g *Grid, system *System) (*System, int, error) {
	ownsKey := func(method runners.Definition) bool {
		_, found := settings.Find(method.Keys, repeatsKey)
		return found && method.Name == system.Fixed["method"]
	}
	if slices.ContainsFunc(g.Methods, ownsKey) {
		return system, 1, nil
	}
	if slices.ContainsFunc(system.Axes, func(axis Axis) bool { return axis.Key == repeatsKey }) {
		return nil, 0, errors.New(`"repeats" can't be an axis: give one number, as in repeats = 5`)
	}
	rest := *system
	rest.Fixed = maps.Clone(system.Fixed)
	spec, err := takeKeys(rest.Fixed, SystemKeys()...)
	if err != nil {
		return nil, 0, err
	}
	return &rest, max(1, spec.Int(repeatsKey)), nil
}

// withRepeats returns n repeats of each variant. One that has nothing to vary stays single, with a warning.
func withRepeats(g *Grid, variants []*Variant, n int) []*Variant {
	if n == 1 {
		return variants
	}
	var all []*Variant
	for _, v := range variants {
		if reseeded(v.Spec, 2).Digest() == v.Spec.Digest() {
			warning := fmt.Sprintf("system %q has repeats = %d, but no seed and no model, so nothing in it is random and it runs once",
				v.label(), n)
			if RunsProgram(v.Spec) {
				warning += ": give its program a seed, as in params.seed = 1"
			}
			g.Warnings, all = lists.AppendNew(g.Warnings, warning), append(all, v)
			continue
		}
		for number := 1; number <= n; number++ {
			repeat := *v
			repeat.Axes = append(slices.Clip(v.Axes), results.RepeatAxis(number))
			if number > 1 {
				repeat.Spec, repeat.writtenSpec = reseeded(v.Spec, number+maxRepeats*countVoters(v.Spec)), v.Spec
			}
			all = append(all, &repeat)
		}
	}
	return all
}

// countVoters counts the systems within a system. It sets the repeats of a vote apart from those of its voters,
// which would otherwise have the same numbers, and so the same seeds.
func countVoters(spec *settings.Spec) (n int) {
	for key := range spec.Walk() {
		if key.Kind == settings.System {
			n++
		}
	}
	return n
}

// reseeded returns the settings of a later repeat, at any depth.
func reseeded(spec *settings.Spec, repeat int) *settings.Spec {
	_, isModel := spec.Key(models.RepeatSeedKey)
	changed := spec.Replace(func(key settings.Key, value any) any {
		if part, ok := value.(*settings.Spec); ok {
			return reseeded(part, repeat)
		}
		if isModel && (key.Name == "seed" || key.Kind == settings.Table) { // these are sent with every call, sampled or not
			return value
		}
		return reseededValue(key.Name, value, repeat)
	})
	if isModel { // if it had that seed, as in a voter's repeat, it has just got another
		return changed.With(models.RepeatSeedKey, cmp.Or(changed.Int(models.RepeatSeedKey), repeat))
	}
	return changed
}

// reseededValue changes a seed, a list of "seeds", and the seeds within a table such as a program's params.
func reseededValue(name string, value any, repeat int) any {
	switch value := value.(type) {
	case int:
		if results.IsSeedKey(name) {
			return models.Reseed(value, repeat)
		}
	case int64:
		return int64(reseededValue(name, int(value), repeat).(int))
	case []float64:
		if results.LastKey(name) == "seeds" {
			seeds := make([]float64, len(value))
			for i, seed := range value {
				seeds[i] = float64(models.Reseed(int(seed), repeat))
			}
			return seeds
		}
	case Table:
		table := maps.Clone(value)
		for key, inner := range value {
			table[key] = reseededValue(key, inner, repeat)
		}
		return table
	}
	return value
}
