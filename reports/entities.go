package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

// entityPrefix starts the name of an item's count of one group of entities.
const entityPrefix = "entities:"

// A census is the entities that a run found, by gold class.
type census struct {
	panels  []string
	groups  []string            // commonest first
	classes []string            // sorted
	tallies []map[string]*tally // by panel and class
}

// A tally is the entities in the items of one class.
type tally struct {
	items, entities int
	byGroup         map[string]int
}

// share returns the part of the class's entities that is in a group.
func (t *tally) share(group string) float64 {
	return float64(t.byGroup[group]) / float64(max(1, t.entities))
}

// census reads the items' counts. It has a panel for each split, or several if
// its cells found different entities, and none if no cell counted any.
func (v *view) census(dir string) (*census, error) {
	c, totals := new(census), map[string]int{}
	for _, g := range v.groups {
		cells := taggings(g)
		for _, cell := range cells {
			tallies, err := tallyEntities(dir, cell.ID)
			if err != nil {
				return nil, err
			} else if len(tallies) == 0 {
				continue
			}
			name := g.name()
			if len(cells) > 1 {
				name += ": " + v.label(*cell)
			}
			c.panels, c.tallies = append(c.panels, name), append(c.tallies, tallies)
			for class := range tallies {
				c.classes = lists.AppendNew(c.classes, class)
			}
			for group, n := range entityCounts(cell.Counts) {
				totals[group] += n
			}
		}
	}
	slices.Sort(c.classes)
	c.groups = slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b)) })
	return c, nil
}

// taggings returns the group's cells that counted entities, less those whose
// totals repeat an earlier cell's, as they do with the same tagger.
func taggings(g group) []*results.Cell {
	var cells []*results.Cell
	for _, cell := range g.cells {
		counts := entityCounts(cell.Counts)
		if len(counts) > 0 && !slices.ContainsFunc(cells, func(c *results.Cell) bool { return maps.Equal(entityCounts(c.Counts), counts) }) {
			cells = append(cells, cell)
		}
	}
	return cells
}

func entityCounts(counts map[string]int) map[string]int {
	byGroup := map[string]int{}
	for name, n := range counts {
		if group, ok := strings.CutPrefix(name, entityPrefix); ok {
			byGroup[group] = n
		}
	}
	return byGroup
}

// tallyEntities leaves out the items that have no gold or were not tagged.
func tallyEntities(dir, cellID string) (map[string]*tally, error) {
	type record struct {
		Gold   struct{ Label string }
		Counts map[string]int
	}
	tallies := map[string]*tally{}
	for item, err := range results.Items[record](dir, cellID) {
		if err != nil {
			return nil, err
		}
		counts := entityCounts(item.Counts)
		if item.Gold.Label == "" || len(counts) == 0 {
			continue
		}
		t := cmp.Or(tallies[item.Gold.Label], &tally{byGroup: map[string]int{}})
		tallies[item.Gold.Label] = t
		t.items++
		for group, n := range counts {
			t.entities, t.byGroup[group] = t.entities+n, t.byGroup[group]+n
		}
	}
	return tallies, nil
}

// entityPlot shows how each gold class's entities divide among the groups.
func (v *view) entityPlot(c *census) *drawing.Drawing {
	shares := make([][][]float64, len(c.panels))
	for panel, tallies := range c.tallies {
		shares[panel] = make([][]float64, len(c.classes))
		for i, class := range c.classes {
			for _, group := range c.groups {
				if t := tallies[class]; t != nil {
					shares[panel][i] = append(shares[panel][i], t.share(group))
				}
			}
		}
	}
	return chart.Bars(chart.Figure{
		Title: v.subtitle("entities by class"), Panels: c.panels, Series: c.classes, X: "Share of the class's entities",
		Notes: append([]string{"Classes are gold labels; the bars of one class sum to 1."}, v.commonNotes()...),
	}, c.groups, shares)
}

// entityTable has the plot's figures, and how many entities an item has. It is nil without any.
func (v *view) entityTable(c *census) *table.Table {
	if len(c.panels) == 0 {
		return nil
	}
	t := &table.Table{
		Title:   v.subtitle("entities by class"),
		Columns: []table.Column{{Heading: "Split", Kind: table.Stub}, {Heading: "Class", Kind: table.Stub}},
		Notes:   append([]string{"Under each group stands its share of the class's entities."}, v.commonNotes()...),
	}
	for _, heading := range append([]string{"Items", "Entities per item"}, c.groups...) {
		t.Columns = append(t.Columns, table.Column{Heading: heading, Kind: table.Number})
	}
	for panel, tallies := range c.tallies {
		var rows table.Group
		for _, class := range slices.Sorted(maps.Keys(tallies)) {
			of := tallies[class]
			row := table.Row{
				{Text: c.panels[panel]}, {Text: class}, {Text: strconv.Itoa(of.items)},
				{Text: fmt.Sprintf("%.3f", float64(of.entities)/float64(of.items))},
			}
			for _, group := range c.groups {
				row = append(row, table.Entry{Text: fmt.Sprintf("%.3f", of.share(group))})
			}
			rows = append(rows, row)
		}
		t.Groups = append(t.Groups, rows)
	}
	return t
}
