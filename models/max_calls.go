package models

import (
	"math"

	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// MaxCalls holds the most calls that some work makes to each model, under the
// name of the model's table. A call is one chat request, or one text to embed
// or classify. The nil value stands for work that calls no model.
type MaxCalls map[string]CallBound

// A CallBound is the most calls to one model.
type CallBound struct {
	Calls  int // Unbounded if the number can't be known beforehand
	Tokens int // a rough size of one call's input; 0 if it is unknown
}

// Unbounded stands for a number of calls that can't be known beforehand.
const Unbounded = math.MaxInt32

// AtMost returns the bound of work that calls one model, each time with about
// so many tokens. A nil model gets no calls.
func AtMost(calls int, model *settings.Spec, tokens int) MaxCalls {
	if model == nil || calls <= 0 {
		return nil
	}
	return MaxCalls{model.Name: {min(calls, Unbounded), tokens}}
}

// UnboundedCalls returns the bound of a component that states none: it may
// call each model that its settings name any number of times.
func UnboundedCalls(spec *settings.Spec) MaxCalls {
	var all MaxCalls
	for key, value := range spec.Walk() {
		if key.Kind == settings.Model {
			all = all.Plus(AtMost(Unbounded, value.(*settings.Spec), 0))
		}
	}
	return all
}

// Plus returns the bound of doing this work and the others.
func (m MaxCalls) Plus(others ...MaxCalls) MaxCalls {
	sum := m.Times(1)
	for _, other := range others {
		for name, b := range other {
			a := sum[name]
			calls := a.Calls + b.Calls
			sum[name] = CallBound{min(calls, Unbounded), (a.Calls*a.Tokens + b.Calls*b.Tokens) / calls}
		}
	}
	return sum
}

// Times returns the bound of doing the work n times.
func (m MaxCalls) Times(n int) MaxCalls {
	product := MaxCalls{}
	for name, bound := range m {
		if n > 0 {
			product[name] = CallBound{min(bound.Calls*n, Unbounded), bound.Tokens}
		}
	}
	return product
}

// After returns the most calls that can follow those which the work has made or tried to make.
func (m MaxCalls) After(calls []trace.Call) MaxCalls {
	rest := m.Times(1)
	for _, call := range calls {
		switch bound := rest[call.Model]; {
		case bound.Calls <= 1:
			delete(rest, call.Model)
		case bound.Calls < Unbounded:
			rest[call.Model] = CallBound{bound.Calls - 1, bound.Tokens}
		}
	}
	return rest
}
