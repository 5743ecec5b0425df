package experiments

import (
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

// isTrivial reports whether a variant is one of the task's trivial baselines.
func (e *Experiment) isTrivial(v *variant) bool {
	return slices.Contains([]string{tasks.Baseline(e.task, true), tasks.Baseline(e.task, false)}, v.method.Name)
}

// withBaseline returns the variants that run on a split: those of the config,
// and a trivial baseline if they have none.
func (e *Experiment) withBaseline(variants []*variant, on *split) ([]*variant, error) {
	method := tasks.Baseline(e.task, e.hasFreeTraining(on.dataset))
	if _, unknown := e.definition(method); !e.baselines || unknown != nil || slices.ContainsFunc(variants, e.isTrivial) {
		return variants, nil
	}
	name := method
	for slices.ContainsFunc(variants, func(v *variant) bool { return v.system == name }) {
		name += " (baseline)"
	}
	baseline, err := e.expand(&grid.System{Fixed: grid.Table{"name": name, "method": method}}, scope{split: on})
	return slices.Concat(variants, baseline), err
}
