package grid

import (
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// readChecks reads the [checks] tables, in the order of their names.
func readChecks(r *resolver) error {
	for _, name := range slices.Sorted(maps.Keys(r.config.Checks)) {
		spec, err := readCheck(r, name)
		if err != nil {
			return fmt.Errorf("%s.%s: %w", Checks, name, err)
		}
		spec.Name = name
		r.grid.Checks = append(r.grid.Checks, spec)
	}
	return nil
}

func readCheck(r *resolver, name string) (*settings.Spec, error) {
	g := r.grid
	if _, err := metrics.Parse(g.Registry.Metrics, []string{name}, metrics.Options{}); err == nil {
		return nil, fmt.Errorf("%s is the name of a metric: give the check one of its own, such as faithfulness", name)
	}
	nameOf := func(d runners.CheckDefinition) string { return d.Name }
	method, table, err := takeRow("method", r.config.Checks[name], g.Registry.Checks, nameOf)
	if err != nil {
		return nil, err
	}
	if !method.ReadsGold() && !g.Task.Predicts(metrics.Text) {
		return nil, unpredictedError(metrics.Text, g)
	}
	spec, err := r.linker().decode(method.Name, method.Keys, table)
	if err != nil {
		return nil, err
	}
	if part := method.Part(spec, g.Task.Shape); !g.Task.Predicts(part) {
		return nil, unpredictedError(part, g)
	}
	return spec, nil
}

func unpredictedError(part metrics.Kind, g *Grid) error {
	return fmt.Errorf("the check scores a %s, which the task %s does not predict", part, g.Task.Task)
}
