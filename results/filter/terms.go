// Package filter chooses among stored cells, with the terms that run's --only takes.
package filter

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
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

// keysOf returns what a filter can know a cell by. A key may come several times.
func keysOf(cell *results.Cell) []string {
	keys := slices.AppendSeq([]string{"dataset", "language", "split", "system", "output", "id", "baseline"}, maps.Keys(cell.Params))
	for _, axis := range cell.Axes {
		keys = append(keys, axis.Key, results.LastKey(axis.Key))
	}
	return keys
}

// valuesOf returns those that a cell has for a key.
func valuesOf(cell *results.Cell, key string) (values []string) {
	switch key {
	case "dataset":
		values = []string{cell.Dataset}
		if cell.Family != "" {
			values = append(values, cell.Family)
		}
	case "language":
		values = []string{cell.Language}
	case "split":
		values = []string{cell.Split}
	case "system":
		values = []string{cell.System}
	case "output":
		values = []string{cell.Output}
	case "id":
		values = []string{cell.ID}
	case "baseline":
		values = []string{strconv.FormatBool(cell.Baseline)}
	}
	if value, found := cell.Params[key]; found {
		values = append(values, results.Axis{Value: value}.Text())
	}
	for _, axis := range cell.Axes {
		if key == axis.Key || key == results.LastKey(axis.Key) {
			values = append(values, axis.Text(), axis.Written())
		}
	}
	return values
}

func (t term) holds(cell *results.Cell) bool {
	values := valuesOf(cell, t.key)
	has := func(value string) bool { return hasValue(values, value) }
	return t.negated != slices.ContainsFunc(t.texts, func(text string) bool {
		return has(text) || slices.ContainsFunc(strings.Split(text, ","), has)
	})
}

// Matches reports whether every term holds for the cell.
func (f Filter) Matches(cell *results.Cell) bool {
	return !slices.ContainsFunc(f, func(t term) bool { return !t.holds(cell) })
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
	for _, t := range f {
		offered := gather(cells, func(cell *results.Cell) []string { return valuesOf(cell, t.key) })
		if offered == nil {
			return suggest.Unknown("key", t.key, gather(cells, keysOf))
		}
		for _, text := range t.texts {
			for value := range strings.SplitSeq(text, ",") {
				if !hasValue(offered, text) && !hasValue(offered, value) {
					return suggest.Unknown(t.key, value, slices.DeleteFunc(offered, func(s string) bool { return s == "" }))
				}
			}
		}
	}
	if len(f) > 0 && !slices.ContainsFunc(cells, f.Matches) {
		return fmt.Errorf("no cell has all of %v", f)
	}
	return nil
}

// gather returns the words of all the cells, each once.
func gather(cells []*results.Cell, wordsOf func(*results.Cell) []string) (all []string) {
	for _, cell := range cells {
		all = append(all, wordsOf(cell)...)
	}
	return lists.Distinct(all)
}

// hasValue reports whether values holds value, as text or as a number.
func hasValue(values []string, value string) bool {
	if slices.Contains(values, value) {
		return true
	}
	number, err := strconv.ParseFloat(value, 64)
	return err == nil && slices.ContainsFunc(values, func(have string) bool {
		other, err := strconv.ParseFloat(have, 64)
		return err == nil && number == other
	})
}
