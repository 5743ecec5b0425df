// Package filter chooses among stored cells, with the terms that run's --only takes.
package filter

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
)

// None is the value of a report's "against" that names no cell, and so turns the significance marks off.
const None = "none"

// A Filter is terms that must all hold for a cell.
type Filter []term

// A term is KEY=A,B or KEY!=A,B. Terms that differ only in their values are one.
type term struct {
	key     string
	negated bool
	texts   []string // as written after the equals sign
}

// Parse reads terms, and skips empty ones. A bare word names a system.
func Parse(words []string) Filter {
	var f Filter
	for _, word := range words {
		key, text, ok := strings.Cut(word, "=")
		if word == "" {
			continue
		} else if !ok {
			key, text = "system", word
		}
		key, negated := strings.CutSuffix(key, "!")
		at := slices.IndexFunc(f, func(t term) bool { return t.key == key && t.negated == negated })
		if at < 0 {
			at, f = len(f), append(f, term{key: key, negated: negated})
		}
		f[at].texts = append(f[at].texts, text)
	}
	return f
}

func (f Filter) String() string {
	words := make([]string, len(f))
	for i, t := range f {
		sign := "="
		if t.negated {
			sign = "!="
		}
		words[i] = t.key + sign + strings.Join(t.texts, ",")
	}
	return strings.Join(words, " and ")
}

// traits returns what a filter can know a cell by.
func traits(cell *results.Cell) map[string][]string {
	known := map[string][]string{
		"dataset": {cell.Dataset}, "language": {cell.Language}, "split": {cell.Split}, "system": {cell.System},
		"output": {cell.Output}, "id": {cell.ID}, "baseline": {strconv.FormatBool(cell.Baseline)},
	}
	if cell.Family != "" {
		known["dataset"] = append(known["dataset"], cell.Family)
	}
	for key, value := range cell.Params {
		known[key] = append(known[key], results.Axis{Value: value}.Text())
	}
	for _, axis := range cell.Axes {
		for _, key := range []string{axis.Key, results.LastKey(axis.Key)} {
			known[key] = append(known[key], axis.Text(), axis.Written())
		}
	}
	return known
}

func (t term) holds(known map[string][]string) bool {
	has := func(value string) bool { return hasValue(known[t.key], value) }
	return t.negated != slices.ContainsFunc(t.texts, func(text string) bool {
		return has(text) || slices.ContainsFunc(strings.Split(text, ","), has)
	})
}

// Matches reports whether every term holds for the cell.
func (f Filter) Matches(cell *results.Cell) bool {
	known := traits(cell)
	return !slices.ContainsFunc(f, func(t term) bool { return !t.holds(known) })
}

// Shows is Matches, but a choice of systems does not hide the trivial baselines.
func (f Filter) Shows(cell *results.Cell) bool {
	if cell.Baseline {
		f = slices.DeleteFunc(slices.Clone(f), func(t term) bool {
			return !t.negated && !slices.Contains([]string{"dataset", "language", "split", "id", "baseline"}, t.key)
		})
	}
	return f.Matches(cell)
}

// Check refuses a key or a value that no cell has, and terms that leave no cell.
func (f Filter) Check(cells []*results.Cell) error {
	offered, seen := map[string][]string{}, map[[2]string]bool{}
	for _, cell := range cells {
		for key, values := range traits(cell) {
			for _, value := range values {
				if pair := [2]string{key, value}; !seen[pair] {
					offered[key], seen[pair] = append(offered[key], value), true
				}
			}
		}
	}
	for _, t := range f {
		if offered[t.key] == nil {
			return suggest.Unknown("key", t.key, slices.Collect(maps.Keys(offered)))
		}
		for _, text := range t.texts {
			for value := range strings.SplitSeq(text, ",") {
				if !hasValue(offered[t.key], text) && !hasValue(offered[t.key], value) {
					return suggest.Unknown(t.key, value, slices.DeleteFunc(offered[t.key], func(s string) bool { return s == "" }))
				}
			}
		}
	}
	if len(f) > 0 && !slices.ContainsFunc(cells, f.Matches) {
		return fmt.Errorf("no cell has all of %v", f)
	}
	return nil
}

// hasValue reports whether values holds value, as text or as a number.
func hasValue(values []string, value string) bool {
	number, err := strconv.ParseFloat(value, 64)
	return slices.ContainsFunc(values, func(have string) bool {
		other, otherErr := strconv.ParseFloat(have, 64)
		return have == value || err == nil && otherErr == nil && number == other
	})
}
