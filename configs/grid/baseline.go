package grid

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/runners"
)

// withBaseline returns the variants that run on a split: those of the config,
// and the task's trivial baseline if none of them is one.
func withBaseline(r *resolver, variants []*Variant, on *splits.Split) ([]*Variant, error) {
	g := r.grid
	method := g.Task.BaselineFor(hasFreeTraining(g, on.Dataset))
	exists := slices.ContainsFunc(g.Methods, func(d runners.Definition) bool { return d.Name == method })
	hasOne := slices.ContainsFunc(variants, func(v *Variant) bool { return g.Task.IsBaseline(v.Method.Name) })
	if !g.baselines || !exists || hasOne {
		return variants, nil
	}
	name := method
	for slices.ContainsFunc(variants, func(v *Variant) bool { return v.System == name }) {
		name += " (baseline)"
	}
	baseline, err := expand(r, &System{Fixed: Table{"name": name, "method": method}}, scope{split: on})
	return slices.Concat(variants, baseline), err
}

// hasFreeTraining reports whether a dataset has training items that are at hand and cost no model call.
func hasFreeTraining(g *Grid, d *splits.Dataset) bool {
	if !slices.ContainsFunc(d.Splits, func(s *splits.Split) bool { return s.Folds() == 0 }) {
		return true // the folds of a split cost no more than the split
	}
	train := d.Split(splits.Train)
	return train != nil && g.Files.Check(train.Spec) == nil && StepModels(train) == nil
}
