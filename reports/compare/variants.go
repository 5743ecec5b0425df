package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/paired"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// A variantSet is groups whose datasets are variants of the same items, as a
// dataset and its tidied copy are. Mostly it has just one. The first has the
// most items, and a later one may lack some of them.
type variantSet []*group

// variantSets tells variants by their items, since neither names nor files do.
func variantSets(groups []*group, names []string) ([]variantSet, error) {
	alike, err := partition(groups, func(a, b *entrant) (bool, error) { return shareItems(a, b, names) })
	var sets []variantSet
	for _, set := range alike {
		sets = append(sets, set.apartByLanguage()...)
	}
	for _, set := range sets {
		slices.SortStableFunc(set, func(a, b *group) int { return cmp.Compare(b.entrants[0].cell().Items, a.entrants[0].cell().Items) })
	}
	return sets, err
}

// partition puts each group in the first set whose first group it is related to.
func partition(groups []*group, related func(a, b *entrant) (bool, error)) ([]variantSet, error) {
	var sets []variantSet
	for _, g := range groups {
		at := len(sets)
		for i, set := range sets {
			belongs, err := related(set[0].entrants[0], g.entrants[0])
			if err != nil {
				return nil, err
			}
			if belongs {
				at = i
				break
			}
		}
		if at == len(sets) {
			sets = append(sets, nil)
		}
		sets[at] = append(sets[at], g)
	}
	return sets, nil
}

// apartByLanguage divides a set that holds several languages of one table, as when
// the table translates one source. Those are parts of a mean, and no alternatives.
func (set variantSet) apartByLanguage() []variantSet {
	var tables []string
	for _, g := range set {
		tables = lists.AppendNew(tables, g.entrants[0].table())
	}
	if len(tables) == len(set) {
		return []variantSet{set}
	}
	sets, _ := partition(set, func(a, b *entrant) (bool, error) { return sameLanguage(a.cell().Language, b.cell().Language), nil })
	return sets
}

// sameLanguage takes "de" and "deu" for one language.
func sameLanguage(a, b string) bool { return languages.Name(a) == languages.Name(b) }

// shareItems reports whether two cells have most of their items in common: the
// same ids and gold, and the same texts before any step changed them.
func shareItems(a, b *entrant, names []string) (bool, error) {
	overlaps := func(metric string) bool { return paired.Overlap(a.samples[metric], b.samples[metric]) }
	if a.cell().Split != b.cell().Split || !slices.ContainsFunc(names, overlaps) {
		return false, nil
	}
	first, errA := a.originalTexts()
	second, errB := b.originalTexts()
	for id, text := range first {
		if other, shared := second[id]; shared && other != text {
			return false, cmp.Or(errA, errB)
		}
	}
	return true, cmp.Or(errA, errB)
}

// originalTexts returns the text of each item as its file has it, by id.
func (e *entrant) originalTexts() (map[string]string, error) {
	texts := map[string]string{}
	for item, err := range results.Items[struct{ ID, Input string }](e.run.Dir, e.cell().ID) {
		if err != nil {
			return nil, err
		}
		texts[item.ID] = item.Input
	}
	for _, split := range e.run.Summary.Prepared {
		if split.Dataset != e.cell().Dataset || split.Split != e.cell().Split || split.Changed == 0 {
			continue
		}
		data, err := folders.ReadFile(e.run.Dir, split.File)
		for line := range bytes.Lines(data) {
			var row results.PreparedRow
			err = cmp.Or(err, json.Unmarshal(line, &row))
			texts[row.ID] = row.Input
		}
		if err != nil {
			return nil, fault.Inputf("%s: %s: %w: run it again", e.run.Dir, split.File, err)
		}
	}
	return texts, nil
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
