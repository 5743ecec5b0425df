package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// Entities counts the named entities that a run found, by gold class.
type Entities struct {
	Panels  []string            // one for each split, or several if its cells found different entities
	Groups  []string            // the groups of entities, commonest first
	Classes []string            // sorted
	Tallies []map[string]*Tally // by panel and class
}

// A Tally counts the entities in the items of one class.
type Tally struct {
	Items, Entities int
	byGroup         map[string]int
}

// Share returns the part of the class's entities that is in a group.
func (t *Tally) Share(group string) float64 {
	return float64(t.byGroup[group]) / float64(max(1, t.Entities))
}

// ReadEntities reads the items' counts from the results in dir. It has no panel if no cell counted entities.
func ReadEntities(v *View, dir string) (*Entities, error) {
	e, totals := new(Entities), map[string]int{}
	for _, g := range v.Groups {
		cells := taggedCells(g.Cells)
		for _, cell := range cells {
			tallies, err := tallyEntities(dir, cell.ID)
			if err != nil {
				return nil, err
			}
			if len(tallies) == 0 {
				continue
			}
			name := g.Name()
			if len(cells) > 1 {
				name += ": " + v.Label(*cell)
			}
			e.Panels = append(e.Panels, name)
			e.Tallies = append(e.Tallies, tallies)
			for class := range tallies {
				e.Classes = lists.AppendNew(e.Classes, class)
			}
			for group, n := range entityCounts(cell.Counts) {
				totals[group] += n
			}
		}
	}
	slices.Sort(e.Classes)
	e.Groups = slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b)) })
	return e, nil
}

// taggedCells returns the cells that counted entities. Cells with the same tagger
// have the same totals, and only the first of those is kept.
func taggedCells(cells Cells) (tagged Cells) {
	for _, cell := range cells {
		counts := entityCounts(cell.Counts)
		if len(counts) > 0 && !tagged.Any(func(c *results.Cell) bool { return maps.Equal(entityCounts(c.Counts), counts) }) {
			tagged = append(tagged, cell)
		}
	}
	return tagged
}

// entityCounts picks those of entities from the counts of a cell or an item, and returns them by group.
func entityCounts(counts map[string]int) map[string]int {
	byGroup := map[string]int{}
	for name, n := range counts {
		if group, ok := strings.CutPrefix(name, trace.EntityCountPrefix); ok {
			byGroup[group] = n
		}
	}
	return byGroup
}

// tallyEntities leaves out the items that have no gold or were not tagged.
func tallyEntities(dir, cellID string) (map[string]*Tally, error) {
	type record struct {
		Gold struct {
			Label string `json:"label"`
		} `json:"gold"`
		Counts map[string]int `json:"counts"`
	}
	tallies := map[string]*Tally{}
	for item, err := range results.Items[record](dir, cellID) {
		if err != nil {
			return nil, err
		}
		class, counts := item.Gold.Label, entityCounts(item.Counts)
		if class == "" || len(counts) == 0 {
			continue
		}
		if tallies[class] == nil {
			tallies[class] = &Tally{byGroup: map[string]int{}}
		}
		tally := tallies[class]
		tally.Items++
		for group, n := range counts {
			tally.Entities += n
			tally.byGroup[group] += n
		}
	}
	return tallies, nil
}
