package reports

import (
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// seenTable scores apart the items whose gold is also that of a training item,
// which a system can get right by copying. It is nil if no cell has such slices.
func seenTable(v *view.View) *table.Table {
	var columns []table.Column
	for _, over := range []string{"Gold seen", "Gold unseen"} {
		for _, c := range append(table.Columns(table.Score, v.Metrics...), table.Column{Heading: "n", Kind: table.Number}) {
			c.Over = []string{over}
			columns = append(columns, c)
		}
	}
	var shown []metrics.Estimate
	t := cellTable(v, v.Groups, "seen and unseen gold", columns, func(cell *results.Cell) []table.Row {
		if len(cell.Slices) == 0 {
			return nil
		}
		var row table.Row
		for _, slice := range []string{results.GoldSeen, results.GoldUnseen} {
			n := 0
			for _, metric := range v.Metrics {
				e := cell.Slices[slice][metric]
				row = append(row, estimateEntry(v.Numbers, e))
				shown = append(shown, e)
				n = max(n, e.N)
			}
			row = append(row, table.Entry{Text: strconv.Itoa(n)})
		}
		return []table.Row{row}
	})
	if t != nil {
		t.Notes = slices.Concat([]string{
			"Seen: the item's gold is also that of a training item, so copying can find it.",
			"Systems that learn from other data have other items in each part.",
		}, estimateNotes(v.Numbers, shown), t.Notes)
	}
	return t
}
