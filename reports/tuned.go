package reports

import (
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// tunedTable gives the thresholds and weights that were tuned on training rows. It is nil if there are none.
func tunedTable(v *view.View) *table.Table {
	return cellTable(v, v.Groups, "tuned", table.Columns(table.Text, "Tuned"), func(cell *results.Cell) (rows []table.Row) {
		for _, text := range cell.Tuned {
			rows = append(rows, table.Texts(text))
		}
		return rows
	})
}
