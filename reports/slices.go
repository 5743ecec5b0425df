package reports

import (
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

// sliceTable scores apart the items whose gold is also that of a training item,
// which a system can get right by copying. It is nil if no cell has slices.
func (v *view) sliceTable() *table.Table {
	var columns []table.Column
	for _, over := range []string{"Gold seen", "Gold unseen"} {
		for _, c := range append(columnsOf(table.Score, v.metrics...), table.Column{Heading: "n", Kind: table.Number}) {
			c.Over = []string{over}
			columns = append(columns, c)
		}
	}
	var shown []metrics.Estimate
	t := v.byCell("seen and unseen gold", columns, func(cell *results.Cell) []table.Row {
		if len(cell.Slices) == 0 {
			return nil
		}
		var row table.Row
		for _, slice := range []string{results.GoldSeen, results.GoldUnseen} {
			n := 0
			for _, metric := range v.metrics {
				e := cell.Slices[slice][metric]
				row, n, shown = append(row, v.estimateEntry(e)), max(n, e.N), append(shown, e)
			}
			row = append(row, table.Entry{Text: strconv.Itoa(n)})
		}
		return []table.Row{row}
	})
	if t != nil {
		t.Notes = slices.Concat([]string{
			"Seen: the item's gold is also that of a training item, so copying can find it.",
			"Systems that learn from other data have other items in each part.",
		}, v.estimateNotes(shown), t.Notes)
	}
	return t
}

// estimateEntry is a score that is compared with no other.
func (v *view) estimateEntry(e metrics.Estimate) table.Entry {
	if e.N == 0 {
		return table.Entry{Text: absent}
	}
	return table.Entry{Text: v.number(e.Value), Detail: v.interval(e)}
}

// estimateNotes explains a table of estimateEntry values.
func (v *view) estimateNotes(shown []metrics.Estimate) []string {
	return slices.Concat(v.scaleNote(), []string{intervalNote}, cautionNotes(shown))
}
