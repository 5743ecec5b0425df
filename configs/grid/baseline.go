package grid

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/suggest"
)

// withBaseline returns the variants that run on a split: those of the config,
// and the task's trivial baseline if none of them is one.
func withBaseline(r *resolver, variants []*Variant, on *splits.Split) ([]*Variant, error) {
	g := r.grid
	method := g.Task.BaselineFor(hasFreeTraining(g, on.Dataset))
	hasOne := slices.ContainsFunc(variants, func(v *Variant) bool { return g.Task.IsBaseline(v.Method.Name) })
	if !g.baselines || method == "" || hasOne {
		return variants, nil
	}
	if _, err := suggest.Find("method", method, g.Methods, methodName); err != nil {
		return nil, fmt.Errorf("the baseline of the task %s: %w", g.Task.Task, err)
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
