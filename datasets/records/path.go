package records

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A field's name may be a path into a nested value: "meta.speaker" is a member of an object, "answers[0]"
// is a list's first element, and "answers[].text" is the text of each. A column with the whole name wins.

// pathStep matches a name, or the brackets that go into a list.
var pathStep = regexp.MustCompile(`[^.\[\]]+|\[\d*\]`)

// printedNesting matches the start of a list or an object that has been saved as text.
var printedNesting = regexp.MustCompile(`^(\[\{|[\[{]['"])`)

func isPath(name string) bool { return strings.ContainsAny(name, ".[") }

// Overlaps reports whether two fields may hold the same value, as they do if one is a path into the other.
func (f Field) Overlaps(other Field) bool {
	return slices.ContainsFunc(f.folded, func(a string) bool {
		return slices.ContainsFunc(other.folded, func(b string) bool { return pathsOverlap(a, b) })
	})
}

func pathsOverlap(a, b string) bool {
	first, second := pathStep.FindAllString(a, -1), pathStep.FindAllString(b, -1)
	shared := min(len(first), len(second))
	return a == b || shared > 0 && slices.EqualFunc(first[:shared], second[:shared], func(x, y string) bool {
		i, _, _ := cutIndex(x)
		j, _, _ := cutIndex(y)
		return x == y || x[0] == '[' && y[0] == '[' && (i < 0 || j < 0 || i == j)
	})
}

// Column returns the place of the column that a field names, or that its path leads into, or else -1.
func (r *Row) Column(field Field) int {
	i, _ := r.locate(field)
	return i
}

// locate is Column that also returns the part of the path that lies within the column.
func (r *Row) locate(field Field) (column int, rest string) {
	if i := r.Index(field); i >= 0 || !field.hasPath {
		return i, ""
	}
	for _, path := range field.folded {
		i, rest := r.member(r.Folded, path)
		switch {
		case i < 0:
		case !r.HasNested(r.Values[i]), r.Nested(r.Values[i]).Kind >= List:
			return i, rest
		case printedNesting.MatchString(r.Values[i].Text):
			r.Failf("the path %v leads into %s, which is text here: save the file as JSON Lines or Parquet", field, Quote(r.Names[i]))
		}
	}
	return -1, ""
}

// member finds the longest of some folded names with which a path starts, and returns the rest of the path.
func (r *Row) member(names []string, path string) (at int, rest string) {
	at = -1
	for i, name := range names {
		after, found := strings.CutPrefix(path, name)
		if found && (after == "" || isPath(after[:1])) && (at < 0 || len(after) < len(rest)) {
			at, rest = i, after
		}
	}
	if at >= 0 && slices.Contains(names[at+1:], names[at]) {
		r.Failf("two fields are named %q: rename or remove one", names[at])
	}
	return at, rest
}

// follow returns what a field's path leads to from v, given the rest of that path.
func (r *Row) follow(v Value, rest string, field Field) Value {
	if rest == "" {
		return v
	}
	if v = r.wantNested(v); v.Kind == Null {
		return v
	}
	index, afterIndex, intoList := cutIndex(rest)
	switch {
	case v.Kind == Object && rest[0] == '.':
		i, after := r.member(FoldAll(v.Keys), rest[1:])
		if i < 0 {
			return Value{}
		}
		return r.follow(v.Items[i], after, field)
	case v.Kind != List:
		r.Failf("the path %v can't go on with %q, since it has reached %v", field, rest, v.Kind)
		return Value{}
	case !intoList:
		r.Failf("the path %v reaches a list before %q: write [] there for each element, or [0] for the first", field, rest)
		return Value{}
	case index >= len(v.Items), len(v.Items) == 0:
		return Value{Kind: Null}
	case index >= 0:
		return r.follow(v.Items[index], afterIndex, field)
	}
	return r.followEach(v.Items, afterIndex, field)
}

// followEach returns one list of all that the rest of a path leads to from some elements.
// It is Missing if none of them has that path.
func (r *Row) followEach(elements []Value, rest string, field Field) Value {
	var all Value
	for _, element := range elements {
		switch v := r.follow(element, rest, field); {
		case v.Kind == Missing:
		case v.Kind == Null:
			all.Kind = max(all.Kind, Null)
		case strings.Contains(rest, "[]"):
			all = Value{Kind: List, Items: append(all.Items, v.Items...)}
		default:
			all = Value{Kind: List, Items: append(all.Items, v)}
		}
	}
	return all
}

// cutIndex reads the brackets that a path starts with. The index of [] is -1.
func cutIndex(path string) (index int, rest string, ok bool) {
	digits, rest, closed := strings.Cut(strings.TrimPrefix(path, "["), "]")
	if !closed || path[0] != '[' {
		return 0, "", false
	}
	if digits == "" {
		return -1, rest, true
	}
	index, err := strconv.Atoi(digits)
	return index, rest, err == nil && index >= 0
}

// TextPaths returns the paths to the texts within a value, of which name is the path. It looks at a list's first element.
func (v Value) TextPaths(name string) (paths []string) {
	switch {
	case v.Kind == String:
		return []string{name}
	case v.Kind == List && len(v.Items) > 0:
		return v.Items[0].TextPaths(name + "[]")
	}
	for i, key := range v.Keys {
		paths = append(paths, v.Items[i].TextPaths(name+"."+key)...)
	}
	return paths
}
