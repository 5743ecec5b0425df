package reports

import (
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

// flatTable is the table for programs: one unrounded value in each entry, and
// the same columns whatever the scores turn out to be.
func (v *view) flatTable() *table.Table {
	columns := []column{
		ofCell("dataset", table.Stub, func(c *results.Cell) string { return c.Dataset }),
		ofCell("language", table.Stub, func(c *results.Cell) string { return c.Language }),
		ofCell("split", table.Stub, func(c *results.Cell) string { return c.Split }),
		ofCell("system", table.Stub, func(c *results.Cell) string { return c.System }),
		ofCell("output", table.Stub, func(c *results.Cell) string { return c.Output }),
	}
	columns = append(columns, v.axisColumns()...)
	for _, metric := range v.metrics {
		columns = append(columns, v.estimateColumns(metric)...)
	}
	columns = append(columns,
		count("n", func(c *results.Cell) int { return c.N }),
		count("items", func(c *results.Cell) int { return c.Items }),
		count("failed", func(c *results.Cell) int { return c.Failed }),
		ofCell("failures", table.Text, func(c *results.Cell) string { return causes(c.Statuses) }),
		ofCell("mean_examples", table.Number, func(c *results.Cell) string { return exactIf(meanExamples(c)) }),
		count("input_tokens", func(c *results.Cell) int { return c.Usage.InputTokens }),
		count("output_tokens", func(c *results.Cell) int { return c.Usage.OutputTokens }),
		ofCell("cost", table.Number, func(c *results.Cell) string { return exactIf(c.Usage.Cost, !lacksPrice(c)) }),
		ofCell("limit", table.Number, func(*results.Cell) string { return v.limitText() }),
		ofCell("incomplete", table.Text, func(c *results.Cell) string { return c.Incomplete }),
		ofCell("cell", table.Text, func(c *results.Cell) string { return c.ID }),
		ofCell("prepared", table.Text, func(c *results.Cell) string { return c.Prepared }),
		ofCell("baseline", table.Text, func(c *results.Cell) string { return strconv.FormatBool(c.Baseline) }),
		ofCell("blind", table.Text, func(c *results.Cell) string { return v.blindText(c, v.metrics...) }),
	)
	t := &table.Table{Groups: make([]table.Group, 1)}
	for _, c := range columns {
		t.Columns = append(t.Columns, c.Column)
	}
	for _, cell := range v.cells {
		row := make(table.Row, len(columns))
		for i, c := range columns {
			row[i] = c.entry(&line{first: point{result: result{Cell: cell}}})
		}
		t.Groups[0] = append(t.Groups[0], row)
	}
	return t
}

// axisColumns are headed as in a config, "grid.k", so that none takes the name
// of another column.
func (v *view) axisColumns() []column {
	var keys []string
	for _, cell := range v.cells {
		for _, axis := range cell.Axes {
			keys = lists.AppendNew(keys, axis.Key)
		}
	}
	columns := make([]column, len(keys))
	for i, key := range keys {
		columns[i] = ofCell("grid."+key, table.Stub, func(c *results.Cell) string {
			if at := slices.IndexFunc(c.Axes, func(a results.Axis) bool { return a.Key == key }); at >= 0 {
				return c.Axes[at].Text()
			}
			return ""
		})
	}
	return columns
}

func (v *view) estimateColumns(metric string) []column {
	part := func(suffix string, text func(*results.Cell, metrics.Estimate) string) column {
		return ofCell(metric+suffix, table.Number, func(c *results.Cell) string {
			if !scores(c, metric) {
				return ""
			}
			return text(c, c.Metrics[metric])
		})
	}
	ties := func(end int) func(*results.Cell, metrics.Estimate) string {
		return func(_ *results.Cell, e metrics.Estimate) string {
			if e.Ties == nil {
				return ""
			}
			return exact(e.Ties[end])
		}
	}
	return []column{
		part("", func(_ *results.Cell, e metrics.Estimate) string { return exact(e.Value) }),
		part("_low", func(_ *results.Cell, e metrics.Estimate) string { return exact(e.CI95[0]) }),
		part("_high", func(_ *results.Cell, e metrics.Estimate) string { return exact(e.CI95[1]) }),
		part("_n", func(_ *results.Cell, e metrics.Estimate) string { return strconv.Itoa(e.N) }),
		part("_best", func(c *results.Cell, _ metrics.Estimate) string { return strconv.FormatBool(v.best[score{c, metric}]) }),
		part("_ties_low", ties(0)),
		part("_ties_high", ties(1)),
	}
}

// flat returns an empty table for programs, whose rows are named under the first headings.
func flat(stubs []string, values ...string) *table.Table {
	return &table.Table{Columns: append(columnsOf(table.Stub, stubs...), columnsOf(table.Number, values...)...), Groups: make([]table.Group, 1)}
}

func addRow(t *table.Table, texts ...string) { t.Groups[0] = append(t.Groups[0], rowOf(texts...)) }

func rowOf(texts ...string) table.Row {
	row := make(table.Row, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

func (v *view) limitText() string { return exactIf(float64(v.limit), v.limit > 0) }

func exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func exactIf(x float64, known bool) string {
	if !known {
		return ""
	}
	return exact(x)
}
