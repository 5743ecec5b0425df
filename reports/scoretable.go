package reports

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/pivot"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
)

const (
	// mostWithIntervals is how many columns of scores leave room for intervals.
	mostWithIntervals = 4

	// wideTies is the width from which a table shows the range of scores that the order of ties allows.
	wideTies = 0.01
)

// scoreTable is the table of scores for people. A listing also has the cells' counts
// and costs, but no column in which no cell has anything.
func (r *report) scoreTable(p *pivot.Pivot) *table.Table {
	intervals := p.Listing || len(p.Columns) <= mostWithIntervals
	if r.Intervals != nil {
		intervals = *r.Intervals
	}
	columns := pointColumns(p, func(point *pivot.Point) table.Entry { return r.scoreEntry(point, p.Listing, intervals) })
	if p.Listing {
		var all []pivotColumn
		for i := range min(len(r.Metrics), len(columns)) {
			all = append(all, columns[i])
			all = append(all, listingColumns(spreadColumns(r.View, r.Metrics[i]))...)
		}
		columns = slices.Concat(all, listingColumns(countColumns(r.Cells)), listingColumns(usageColumns(r.Cells)))
	}
	t := pivotTable(r.View, p, columns)
	t.Notes, t.Remarks = r.scoreNotes(p.Listing, intervals), remarks(r.View)
	return t
}

// scoreEntry marks failures only outside a listing, which has columns for them.
func (r *report) scoreEntry(point *pivot.Point, listing, intervals bool) table.Entry {
	e := point.Metrics[point.Metric]
	if e.N == 0 {
		return table.Entry{Text: absent}
	}
	var entry table.Entry
	if point.IsOverSeeds() {
		mean, deviation, known := point.Seeds.Spread(point.Metric)
		entry = spreadEntry(r.Numbers, mean, deviation, known)
	} else {
		mark := r.significance.marks[view.Score{Cell: point.Cell, Metric: point.Metric}]
		entry = table.Entry{Text: r.Numbers.Score(e.Value), Best: r.IsBest(point.Cell, point.Metric), Mark: mark}
		if deviation, known := r.Deviation(point.Cell, point.Metric); known {
			entry.Detail = spreadEntry(r.Numbers, e.Value, deviation, known).Detail
		}
		if intervals {
			entry.Detail = lists.JoinSome(" ", entry.Detail, interval(r.Numbers, e))
		}
		if e.N != point.N && (listing || intervals) {
			entry.Detail = lists.JoinSome(" ", entry.Detail, fmt.Sprintf("n=%d", e.N))
		}
	}
	if e.Depth > 0 {
		entry.Detail = lists.JoinSome(" ", entry.Detail, fmt.Sprintf("depth=%d", e.Depth))
	}
	if !listing {
		entry.Mark += failureMark(point.Cells())
	}
	return entry
}

func hasWideTies(e metrics.Estimate) bool { return e.Ties != nil && e.Ties[1]-e.Ties[0] >= wideTies }

// spreadColumns returns those for a metric's ties and its folds.
func spreadColumns(v *view.View, metric string) (columns []cellColumn) {
	estimates := v.Cells.Estimates([]string{metric})
	if slices.ContainsFunc(estimates, hasWideTies) {
		columns = append(columns, columnOf(metric+" ties", table.Text, func(c *results.Cell) string {
			if e := c.Metrics[metric]; hasWideTies(e) {
				return v.Numbers.Bound(e.Ties[0]) + "–" + v.Numbers.Bound(e.Ties[1])
			}
			return ""
		}))
	}
	if slices.ContainsFunc(estimates, view.HasFolds) {
		columns = append(columns, columnOf(metric+" by fold", table.Text, func(c *results.Cell) string {
			entry := foldEntry(v.Numbers, c.Metrics[metric])
			return lists.JoinSome(" ", entry.Text, entry.Detail)
		}))
	}
	return columns
}

func hasUnscored(c *results.Cell) bool { return c.Items > c.N }

func countColumns(cells view.Cells) []cellColumn {
	columns := []cellColumn{countColumn("n", func(c *results.Cell) int { return c.N })}
	if cells.Any(hasUnscored) {
		columns = append(columns, countColumn("Items", func(c *results.Cell) int { return c.Items }))
	}
	columns = append(columns, countColumn("Failed", func(c *results.Cell) int { return c.Failed }))
	if cells.Any(view.HasExamples) {
		columns = append(columns, columnOf("Examples", table.Number, func(c *results.Cell) string {
			if mean, ok := view.MeanExamples(c); ok {
				return fmt.Sprintf("%.1f", mean)
			}
			return absent
		}))
	}
	return columns
}

func usageColumns(cells view.Cells) (columns []cellColumn) {
	if cells.Any(func(c *results.Cell) bool { return view.Tokens(c) > 0 }) {
		columns = append(columns,
			countColumn("Tokens in", func(c *results.Cell) int { return c.Usage.InputTokens }),
			countColumn("Tokens out", func(c *results.Cell) int { return c.Usage.OutputTokens }))
	}
	if cells.Any(view.IsPaid) {
		columns = append(columns, columnOf("Cost", table.Number, func(c *results.Cell) string {
			switch {
			case view.LacksPrice(c):
				return "unknown"
			case c.Usage.Cost > 0 && c.Usage.Cost < 0.0001:
				return "<0.0001"
			}
			return fmt.Sprintf("%.4f", c.Usage.Cost)
		}))
	}
	return columns
}
