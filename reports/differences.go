package reports

import (
	"slices"

	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

const markOutside = "!"

// differenceTable has the shape of the main table, so that a paper's whole grid
// is checked at a glance. It is nil if that lists cells, or none has a verdict.
func (v *view) differenceTable(claims []claim) *table.Table {
	claims = slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return c.standing != inside && c.standing != outside })
	p := v.pivot(v.mainShape(), true)
	if p.listing() || len(claims) == 0 {
		return nil
	}
	t := p.table(p.scoreColumns(func(at point) table.Entry {
		cells := v.averaged[at.Cell]
		if cells == nil {
			cells = []*results.Cell{at.Cell}
		}
		i := slices.IndexFunc(claims, func(c claim) bool { return c.Metric == at.metric && slices.Equal(c.cells, cells) })
		if i < 0 {
			return table.Entry{Text: absent}
		}
		entry := table.Entry{Text: v.difference(claims[i])}
		if claims[i].standing == outside {
			entry.Mark = markOutside
		}
		return entry
	}))
	t.Title = v.title(p) + ", measured less published"
	t.Notes = slices.Concat([]string{
		"An exclamation mark: the published figure lies outside the measured 95% interval.",
		"A dash stands where there is no figure, or no score to compare it with.",
	}, v.scaleNote(), v.doubts(), modelsNote(v.cells), v.commonNotes())
	return t
}
