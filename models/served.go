package models

import (
	"fmt"
	"slices"
	"sync"
)

// servedNames holds the first name that a run's replies, cached or new, gave for each model.
type servedNames struct {
	mu    sync.Mutex
	first map[string]string // by identity
}

// note returns the first name of a model, which is this one if it has had none.
func (s *servedNames) note(identity, name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.first == nil {
		s.first = map[string]string{}
	}
	if s.first[identity] == "" {
		s.first[identity] = name
	}
	return s.first[identity]
}

// checkServed ends the run before it uses the replies of two models as those of one.
// A reply that gives no name, as none of format 1 does, goes with any.
func (m *Model) checkServed(identity, name string) error {
	if name == "" {
		return nil
	}
	first := m.hub.served.note(identity, name)
	if name == first {
		return nil
	}
	same := m.spec.Texts("served_as")
	if slices.Contains(same, name) && slices.Contains(same, first) {
		return nil
	}
	a, b := min(first, name), max(first, name) // which came first is a matter of timing
	return m.misuse(fmt.Errorf("some of its replies, stored or new, are from %[1]q and others from %[2]q, "+
		"so its scores would mix two models. If the weights differ, give those that answer now an identity of their own, "+
		`or delete one's replies with "claimgrid cache prune --model %[3]s --served NAME". `+
		"If they are the same, set served_as = [%[1]q, %[2]q]", a, b, identity))
}
