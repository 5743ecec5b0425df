package view

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
)

// MeanLabel names a mean where it stands among its languages or seeds.
const MeanLabel = "Mean"

// WithPreparation adds to a dataset's name what was done to the cell's split, as in "claims/deu (cleaned)".
func WithPreparation(name string, cell *results.Cell) string {
	if cell.Prepared == "" {
		return name
	}
	return name + " (" + cell.Prepared + ")"
}

// ShortNames names groups by their languages if they differ in nothing else, and
// then also returns what they share. Otherwise it returns their full names.
func ShortNames(groups []Group) (names []string, shared string) {
	rest := func(g Group) string {
		return lists.JoinSome(", ", WithPreparation(g.Cells[0].Family, g.Cells[0]), g.Split)
	}
	differs := func(g Group) bool { return g.Cells[0].Family == "" || rest(g) != rest(groups[0]) }
	alike := len(groups) > 1 && !slices.ContainsFunc(groups, differs)
	for _, g := range groups {
		switch {
		case !alike:
			names = append(names, g.Name())
		case g.Languages > 0:
			names = append(names, MeanLabel)
		default:
			names = append(names, g.Cells[0].Language)
			shared = rest(g)
		}
	}
	return names, shared
}

// ShortLabels names cells as in "FICL: bm25, k=3". If all but the trivial baselines are of one
// system, its name is left out wherever a word such as "bm25" names the cell. The labels may not be distinct.
func ShortLabels(cells []results.Cell) []string {
	own := slices.DeleteFunc(slices.Clone(cells), func(c results.Cell) bool { return c.Baseline })
	oneSystem := len(own) > 1 && !slices.ContainsFunc(own, func(c results.Cell) bool { return c.System != own[0].System })
	labels := make([]string, len(cells))
	for i, cell := range cells {
		labels[i] = Variant(cell)
		if !oneSystem || !slices.ContainsFunc(cell.Axes, isWord) {
			labels[i] = lists.JoinSome(": ", cell.System, labels[i])
		}
	}
	return labels
}

func isWord(axis results.Axis) bool {
	_, ok := axis.Value.(string)
	return ok
}

// Variant lists a cell's values on its system's axes, and then its output, as in "bm25, k=3".
// A text value stands alone, and any other value follows its key.
func Variant(cell results.Cell) string {
	var parts []string
	for _, axis := range cell.Axes {
		if isWord(axis) {
			parts = append(parts, axis.Text())
		} else {
			parts = append(parts, Symbol(axis.Key)+"="+axis.Text())
		}
	}
	return lists.JoinSome(", ", append(parts, cell.Output)...)
}

// Symbol returns an axis's key as a paper would print it.
func Symbol(key string) string {
	last := results.LastKey(key)
	if last == "epsilon" {
		return "ε"
	}
	return last
}

// Distinct reports whether no two of the names are equal.
func Distinct(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names)
}
