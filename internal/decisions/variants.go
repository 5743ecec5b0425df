package decisions

import (
	"cmp"
	"slices"

	"github.com/claimgrid/claimgrid/internal/paired"
	"github.com/claimgrid/claimgrid/results"
)

// A variantSet is groups whose datasets are variants of the same items, as a
// dataset and its tidied copy are. Mostly it has just one. The first has the
// most items, and a later one may lack some of them.
type variantSet []*group

// variantSets tells variants by their items, since neither names nor files do.
func variantSets(groups []*group, names []string) ([]variantSet, error) {
	var sets []variantSet
	for _, g := range groups {
		at := -1
		for i := 0; i < len(sets) && at < 0; i++ {
			related, err := areVariants(sets[i][0].entrants[0], g.entrants[0], names)
			if err != nil {
				return nil, err
			}
			if related {
				at = i
			}
		}
		if at < 0 {
			at, sets = len(sets), append(sets, nil)
		}
		sets[at] = append(sets[at], g)
	}
	for _, set := range sets {
		slices.SortStableFunc(set, func(a, b *group) int { return cmp.Compare(b.entrants[0].cell().Items, a.entrants[0].cell().Items) })
	}
	return sets, nil
}

// areVariants reports whether two cells have most of their items in common: the
// same ids and gold in one language, and the same texts unless a step changed them.
func areVariants(a, b *entrant, names []string) (bool, error) {
	first, second := a.cell(), b.cell()
	if first.Split != second.Split || first.Language != second.Language {
		return false, nil
	}
	if !slices.ContainsFunc(names, func(metric string) bool { return paired.Overlap(a.samples[metric], b.samples[metric]) }) {
		return false, nil
	}
	if first.Prepared != "" || second.Prepared != "" {
		return true, nil
	}
	return sameInputs(a, b)
}

func sameInputs(a, b *entrant) (bool, error) {
	inputs := map[string]string{}
	for _, e := range []*entrant{a, b} {
		for item, err := range results.Items[struct{ ID, Input string }](e.run.Dir, e.cell().ID) {
			if err != nil {
				return false, err
			}
			if input, seen := inputs[item.ID]; seen && input != item.Input {
				return false, nil
			}
			inputs[item.ID] = item.Input
		}
	}
	return true, nil
}

// table names the [[dataset]] table that the entrant's cell is of.
func (e *entrant) table() string { return cmp.Or(e.cell().Family, e.cell().Dataset) }

// onVariant returns the entrant under a name that says which variant it ran on.
func (e *entrant) onVariant() *entrant {
	named := *e
	named.name += " on " + e.table()
	return &named
}

// variantPairs returns, for each group that is a variant of an earlier one, its
// cells paired with their namesakes there, or with all of that group's.
func variantPairs(groups []*group, names []string, allPairs bool) (map[*group][]pair, error) {
	sets, err := variantSets(groups, names)
	pairs := map[*group][]pair{}
	for _, set := range sets {
		for i, g := range set {
			earlier := set[:min(i, 1)]
			if allPairs {
				earlier = set[:i]
			}
			for _, source := range earlier {
				pairs[g] = append(pairs[g], crossPairs(g, source, names, allPairs)...)
			}
		}
	}
	return pairs, err
}

func crossPairs(variant, source *group, names []string, allPairs bool) (pairs []pair) {
	for _, e := range variant.entrants {
		for _, other := range source.entrants {
			if (allPairs || e.name == other.name) && pairable(e, other, names) == nil {
				pairs = append(pairs, pair{e.onVariant(), other.onVariant()})
			}
		}
	}
	return pairs
}
