package predictions

import (
	"reflect"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// A valueMatch pairs rows by all their shared columns together, such as a headline and the id of its article.
type valueMatch struct {
	*pairing
	shared []link
	order  []int
	taken  []bool // the items that have a row

	// undecided holds the first rows that could be paired in several ways with different scores.
	undecided []int
}

// byAllShared returns nil unless the shared columns account for every row of the shorter file.
func (p *pairing) byAllShared() *valueMatch {
	links := slices.DeleteFunc(slices.Clone(p.links), func(l link) bool { return !l.isComplete() })
	if !slices.ContainsFunc(links, func(l link) bool { return l.gold.role != labelRole }) {
		return nil
	}
	m := &valueMatch{
		pairing: p, shared: links,
		order: slices.Repeat([]int{noItem}, len(p.answers)), taken: make([]bool, len(p.gold.Items)),
	}
	// Values that are equal as written come first, since "-5%" and "5%" have one key.
	m.pairEqual(func(c *column) []string { return c.Values })
	if surplus := m.pairEqual(func(c *column) []string { return c.keys }); surplus {
		return nil
	}
	if slices.Contains(m.order, noItem) && slices.Contains(m.taken, false) {
		return nil
	}
	return m
}

// pairEqual pairs the rows and items that are left, where their cells are equal.
// It passes over a value that has more rows than items, and reports whether there was one.
func (m *valueMatch) pairEqual(cells func(*column) []string) (surplus bool) {
	joined := func(side func(link) *column, place int) string {
		var all strings.Builder
		for _, l := range m.shared {
			all.WriteString(cells(side(l))[place])
			all.WriteByte(0)
		}
		return all.String()
	}
	type group struct{ rows, items []int }
	var groups []*group
	byValue := map[string]*group{}
	for row, item := range m.order {
		if item != noItem {
			continue
		}
		value := joined(func(l link) *column { return l.own }, row)
		if byValue[value] == nil {
			byValue[value] = new(group)
			groups = append(groups, byValue[value])
		}
		byValue[value].rows = append(byValue[value].rows, row)
	}
	if groups == nil {
		return false
	}
	known := map[*group]bool{}
	for item, taken := range m.taken {
		g := byValue[joined(func(l link) *column { return &l.gold.column }, item)]
		known[g] = true
		if g != nil && !taken {
			g.items = append(g.items, item)
		}
	}
	for _, g := range groups {
		if len(g.rows) <= len(g.items) {
			m.pair(g.rows, g.items)
		} else if known[g] {
			surplus = true
		}
	}
	return surplus
}

// pair gives some rows that can't be told apart the first of their items.
func (m *valueMatch) pair(rows, items []int) {
	for i, row := range rows {
		m.order[row], m.taken[items[i]] = items[i], true
	}
	itemsDiffer := slices.ContainsFunc(items[1:], func(item int) bool { return !areAlike(m.gold.Items[item], m.gold.Items[items[0]]) })
	rowsDiffer := len(rows) < len(items) || slices.ContainsFunc(rows[1:], func(row int) bool {
		return !reflect.DeepEqual(m.answers[row].Prediction, m.answers[rows[0]].Prediction)
	})
	if itemsDiffer && rowsDiffer && m.undecided == nil {
		m.undecided = rows
	}
}

// areAlike reports whether two items could swap their predictions with no effect on any score.
func areAlike(a, b datasets.Item) bool {
	return reflect.DeepEqual(a.Gold, b.Gold) && bare(a.Input.Text) == bare(b.Input.Text)
}

// repeatedValue says why the rows are undecided. It returns nil if the files share only categories.
func (m *valueMatch) repeatedValue() error {
	i := slices.IndexFunc(m.shared, func(l link) bool { return l.gold.holdsTexts() || l.gold.tellsRowsApart() })
	if i < 0 {
		return nil
	}
	own := m.shared[i].own
	return fault.Inputf("%s: %s in the column %q (%s) stands for several different items of the gold, "+
		"and the scores depend on which is meant: give each row its id, or keep all the gold's rows in their order",
		m.file.Name, records.Quote(own.Values[m.undecided[0]]), own.Name, m.linesOf(m.undecided))
}
