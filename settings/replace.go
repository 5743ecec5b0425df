package settings

import "maps"

// Replace returns a copy of the spec in which each key that is set has the value that change returns for it, of the same
// type. A list of retrievers or systems is changed member by member.
func (s *Spec) Replace(change func(key Key, value any) any) *Spec {
	changed := *s
	changed.values = maps.Clone(s.values)
	for _, key := range s.keys {
		switch value := s.values[key.Name].(type) {
		case nil:
		case []*Spec:
			members := make([]*Spec, len(value))
			for i, member := range value {
				members[i] = change(*key, member).(*Spec)
			}
			changed.values[key.Name] = members
		default:
			changed.values[key.Name] = change(*key, value)
		}
	}
	return &changed
}
