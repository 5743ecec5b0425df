package experiments

import (
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
)

// One command stops before it mixes the replies of two models. The cells of
// several commands are kept apart here, by the names that their replies gave.

// unifyServed gives the names that a model's served_as lists one spelling.
func (e *Experiment) unifyServed(use results.ModelUse) {
	spec, err := (&linker{Experiment: e}).model(use.Name)
	if err != nil { // a component may call a model that the config does not name
		return
	}
	same := spec.Texts("served_as")
	for identity, name := range use.Served {
		if slices.Contains(same, name) {
			use.Served[identity] = same[0]
		}
	}
}

// checkServed refuses uses in which one identity answered under two names.
func checkServed(uses []results.ModelUse) error {
	first := map[string]string{}
	for _, use := range uses {
		for _, identity := range slices.Sorted(maps.Keys(use.Served)) {
			name := use.Served[identity]
			if other, seen := first[identity]; seen && other != name {
				return fault.Inputf("model %q answered some cells as %q and others as %q, so one table would mix two models. "+
					"Run the shards again on one of them, or list both in served_as if they are the same weights", use.Name, other, name)
			}
			first[identity] = name
		}
	}
	return nil
}
