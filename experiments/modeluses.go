package experiments

import (
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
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
	return &modelUses{offline: options.Offline, called: options.Called}
}

func (m *modelUses) add(calls []trace.Call) {
	for _, call := range calls {
		if m.called != nil {
			m.called(call)
		}
		use := m.of(call.Model, call.Program)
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

func (m *modelUses) of(name string, program bool) *results.ModelUse {
	if m.byName == nil {
		m.byName = map[string]*results.ModelUse{}
	}
	if m.byName[name] == nil {
		m.byName[name] = &results.ModelUse{Name: name, Program: program, Served: map[string]string{}}
	}
	return m.byName[name]
}

// addCached adds the uses of work that was not done again, all of whose replies are in the cache.
func (m *modelUses) addCached(uses []results.ModelUse) {
	for _, more := range uses {
		use := m.of(more.Name, more.Program)
		use.Cached += more.Cached
		use.Identities = lists.AppendNew(use.Identities, more.Identities...)
		maps.Copy(use.Served, more.Served)
	}
}

// list returns the uses in the order of their names.
func (m *modelUses) list(g *grid.Grid) (uses []results.ModelUse) {
	for _, name := range slices.Sorted(maps.Keys(m.byName)) {
		use := *m.byName[name]
		slices.Sort(use.Identities)
		if model := g.Models[name]; model != nil { // a component may call a model that the config does not name
			unifyServed(use.Served, model)
		}
		uses = append(uses, use)
	}
	return uses
}

// total adds the shared work of a closed workspace, and returns the uses with what was spent on each.
func (m *modelUses) total(w *workspace) []results.ModelUse {
	m.add(w.shared.Calls)
	uses := m.list(w.grid)
	for i, use := range uses {
		uses[i].Spent, uses[i].Lost = w.env.Models.Spent(use.Name)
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
