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
	Calls  int  // Unbounded if the number can't be known beforehand
	Tokens int  // a rough size of one call's input; 0 if it is unknown
	Chat   bool // the calls are chats, so their replies cost tokens too

	// Corpus says that the model also embeds a whole corpus, once for all items. Calls leaves that out.
	Corpus bool
}

// Usage estimates the tokens and the cost of all the calls, at a model's prices. It is zero if they have no bound.
func (b CallBound) Usage(model *settings.Spec) trace.Usage {
	if b.Calls == Unbounded {
		return trace.Usage{}
	}
	usage := trace.Usage{InputTokens: b.Calls * b.Tokens}
	if b.Chat {
		usage.OutputTokens = b.Calls * EstimateChat(model, 0).OutputTokens
	}
	return pricesOf(model).Of(usage)
}

// Unbounded stands for a number of calls that can't be known beforehand.
const Unbounded = math.MaxInt32

// MaxChats returns the bound of work that chats with one model, each time with
// a prompt of about so many tokens. A nil model gets no calls.
func MaxChats(calls int, model *settings.Spec, tokens int) MaxCalls {
	return CallBound{Calls: calls, Tokens: tokens, Chat: true}.of(model)
}

// MaxTexts is MaxChats for texts that a model embeds, classifies or scores.
func MaxTexts(calls int, model *settings.Spec, tokens int) MaxCalls {
	return CallBound{Calls: calls, Tokens: tokens}.of(model)
}

// MaxSearch returns the bound of embedding one query, to search a corpus that the same model embeds.
func MaxSearch(model *settings.Spec, tokens int) MaxCalls {
	return CallBound{Calls: 1, Tokens: tokens, Corpus: true}.of(model)
}

func (b CallBound) of(model *settings.Spec) MaxCalls {
	if model == nil || b.Calls <= 0 {
		return nil
	}
	b.Calls = min(b.Calls, Unbounded)
	return MaxCalls{model.Name: b}
}

// UnboundedCalls returns the bound of a component that states none: it may
// call each model that its settings name any number of times.
func UnboundedCalls(spec *settings.Spec) MaxCalls {
	var all MaxCalls
	for key, value := range spec.Walk() {
		if key.Kind == settings.Model {
			all = all.Plus(MaxTexts(Unbounded, value.(*settings.Spec), 0))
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
			sum[name] = CallBound{
				Calls: min(calls, Unbounded), Tokens: (a.Calls*a.Tokens + b.Calls*b.Tokens) / calls,
				Chat: a.Chat || b.Chat, Corpus: a.Corpus || b.Corpus,
			}
		}
	}
	return sum
}

// Times returns the bound of doing the work n times.
func (m MaxCalls) Times(n int) MaxCalls {
	product := MaxCalls{}
	for name, bound := range m {
		if n > 0 {
			bound.Calls = min(bound.Calls*n, Unbounded)
			product[name] = bound
		}
	}
	return product
}

// After returns the most calls that can follow those which the work has made or tried to make.
func (m MaxCalls) After(calls []trace.Call) MaxCalls {
	rest := m.Times(1)
	for _, call := range calls {
		bound := rest[call.Model]
		switch {
		case bound.Calls <= 1:
			delete(rest, call.Model)
		case bound.Calls < Unbounded:
			bound.Calls--
			rest[call.Model] = bound
		}
	}
	return rest
}
