package experiments

import (
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// modelUses counts what a run asks of each model.
type modelUses struct {
	offline bool
	called  func(trace.Call) // may be nil
	byName  map[string]*results.ModelUse
}

func newModelUses(options RunOptions) *modelUses {
	return &modelUses{offline: options.Offline, called: options.Called, byName: map[string]*results.ModelUse{}}
}

func (m *modelUses) add(calls []trace.Call) {
	for _, call := range calls {
		if m.called != nil {
			m.called(call)
		}
		use := m.byName[call.Model]
		if use == nil {
			use = &results.ModelUse{Name: call.Model, Program: call.Program, Served: map[string]string{}}
			m.byName[call.Model] = use
		}
		use.Identities = lists.AppendNew(use.Identities, call.Identity)
		if call.Served != "" {
			use.Served[call.Identity] = call.Served
		}
		switch {
		case call.Origin == trace.Endpoint:
			use.Calls++
		case call.Origin == trace.Cache:
			use.Cached++
		case call.Origin == trace.Missing && !m.offline: // PayOnlyFor held the call back, which is no failure
		default:
			use.Failed++
		}
	}
}

// total adds the shared work of a closed workspace, and returns the uses in the order of their names.
func (m *modelUses) total(w *workspace) []results.ModelUse {
	m.add(w.shared.Calls)
	var uses []results.ModelUse
	for _, name := range slices.Sorted(maps.Keys(m.byName)) {
		use := *m.byName[name]
		use.Spent, use.Lost = w.env.Models.Spent(name)
		slices.Sort(use.Identities)
		if model := w.grid.Models[name]; model != nil { // a component may call a model that the config does not name
			unifyServed(use.Served, model)
		}
		uses = append(uses, use)
	}
	return uses
}

// unifyServed replaces each name that a model's served_as lists by the first of that list.
func unifyServed(served map[string]string, model *settings.Spec) {
	same := model.Texts("served_as")
	for identity, name := range served {
		if slices.Contains(same, name) {
			served[identity] = same[0]
		}
	}
}
