package records

import (
	"iter"
	"strconv"
	"strings"
)

// Ordinal returns a value as a place in a list, counted from 0.
func (r *Row) Ordinal(v Value, what string) int {
	n, err := strconv.Atoi(Whole(strings.TrimSpace(r.Text(v, what))))
	if err != nil || n < 0 {
		r.Failf("%s is %s, not a whole number from 0", what, Quote(v.Text))
	}
	return n
}

// Ordinals returns a list of distinct ordinals. The last argument names one of them.
func (r *Row) Ordinals(v Value, what string) (ordinals []int) {
	seen := map[int]bool{}
	for _, element := range r.List(v, "the list of "+what+"s") {
		n := r.Ordinal(element, what)
		if seen[n] {
			r.Failf("%s %d is listed twice: keep one", what, n)
		}
		seen[n], ordinals = true, append(ordinals, n)
	}
	return ordinals
}

// Members yields the members of an object whose keys are distinct ids. It leaves out
// those that are null, since in a Parquet file each row has the keys of all the rows.
func (r *Row) Members(v Value, what string) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		object, seen := r.Within(v, what), map[string]bool{}
		for i, key := range object.Names {
			if object.Values[i].Kind == Null {
				continue
			}
			id := r.ID(Value{Kind: String, Text: key}, "an id in "+what)
			if seen[id] {
				r.Failf("%s has the id %s twice: keep one", what, Quote(id))
			}
			seen[id] = true
			if !yield(id, object.Values[i]) {
				return
			}
		}
	}
}
