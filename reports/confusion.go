package reports

import (
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

// confusionTables returns a table for each set of labels.
func confusionTables(v *view.View, confusions map[*results.Cell]*view.Confusion) (tables []*table.Table) {
	var labelSets [][]string
	for _, cell := range v.Cells {
		c := confusions[cell]
		if c != nil && !slices.ContainsFunc(labelSets, func(labels []string) bool { return slices.Equal(labels, c.Labels) }) {
			labelSets = append(labelSets, c.Labels)
		}
	}
	for _, labels := range labelSets {
		columns := table.Columns(table.Stub, "Gold")
		for _, label := range labels {
			columns = append(columns, table.Column{Over: []string{"Predicted"}, Heading: label, Kind: table.Number})
		}
		columns = append(columns, table.Columns(table.Number, view.FailedHeading, "Items")...)
		t := cellTable(v, v.Groups, "confusion matrices", columns, func(cell *results.Cell) []table.Row {
			c := confusions[cell]
			if c == nil || !slices.Equal(c.Labels, labels) {
				return nil
			}
			return confusionRows(c)
		})
		t.Notes = append([]string{"Failed items have no usable label, and count as misses of their gold label."}, t.Notes...)
		tables = append(tables, t)
	}
	return tables
}

func confusionRows(c *view.Confusion) (rows []table.Row) {
	for _, gold := range c.Labels {
		texts, total := []string{gold}, 0
		for _, n := range c.Row(gold) {
			texts = append(texts, strconv.Itoa(n))
			total += n
		}
		rows = append(rows, table.Texts(append(texts, strconv.Itoa(total))...))
	}
	return rows
}
