package reports

import (
	"slices"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/pivot"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
)

// foldTable has the shape of the main table, with the means over folds that papers report.
func foldTable(v *view.View, main *pivot.Pivot) *table.Table {
	t := pivotTable(v, main, pointColumns(main, func(point *pivot.Point) table.Entry {
		if point.IsOverSeeds() {
			return table.Entry{Text: absent}
		}
		entry := foldEntry(v.Numbers, point.Metrics[point.Metric])
		entry.Mark = failureMark(point.Cells())
		return entry
	}))
	t.Title += ", by fold"
	t.Notes = slices.Concat([]string{"The folds' mean score ± their standard deviation.", sizesNote(v.Groups)},
		scaleNotes(v.Numbers), failureNotes(v.Cells), v.Notes())
	return t
}

func foldEntry(n table.Numbers, e metrics.Estimate) table.Entry {
	mean, deviation, known := view.FoldSpread(e)
	return spreadEntry(n, mean, deviation, known)
}
