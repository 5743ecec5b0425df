package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

const (
	absent         = "–"
	incompleteMark = " (incomplete)"

	// mostWithIntervals is how many columns of scores leave room for intervals.
	mostWithIntervals = 4
)

// The marks that may follow a score.
const (
	markAbove      = "↑"
	markBelow      = "↓"
	markIncomplete = "†"
	markFailures   = "‡"
	markUnreliable = "?"
)

// A style says how much a table's entries tell.
type style struct {
	intervals bool
	listing   bool // counts have columns of their own, and need no marks
}

// scoreTable is the table for people. It leaves out what no cell has. A paper
// wants the short labels of systems.
func (v *view) scoreTable(s shape, short bool) *table.Table {
	p := v.pivot(s, short)
	st := style{intervals: p.listing() || len(p.across) <= mostWithIntervals, listing: p.listing()}
	if v.intervals != nil {
		st.intervals = *v.intervals
	}
	columns := p.scoreColumns(func(at point) table.Entry { return v.entry(at, st) })
	if st.listing {
		columns = slices.Concat(v.withSpreads(columns), v.countColumns(), v.usageColumns())
	}
	t := p.table(columns)
	t.Title, t.Notes, t.Remarks = v.title(p), v.notes(st), v.remarks()
	return t
}

// title says what the rows and columns leave unsaid.
func (v *view) title(p *pivot) string {
	title := v.caption
	if title == "" {
		metric := p.constant(byMetric)
		if metric != "" {
			metric = v.scaled(metric)
		}
		title = lists.JoinSome(": ", v.name, lists.JoinSome(", ", metric, p.constant(byDataset), p.constant(bySplit)))
	}
	return v.withLimit(title)
}

func (v *view) withLimit(title string) string {
	if v.limit > 0 {
		return lists.JoinSome(" ", title, fmt.Sprintf("(--limit %d)", v.limit))
	}
	return title
}

// cells returns those that the result's scores are made of.
func (r result) cells() []*results.Cell {
	if r.seeds != nil {
		return r.seeds
	}
	return []*results.Cell{r.Cell}
}

func (r result) incomplete() bool { return slices.ContainsFunc(r.cells(), incomplete) }

func (v *view) entry(at point, st style) table.Entry {
	if !scores(at.Cell, at.metric) {
		return table.Entry{Text: absent}
	}
	var entry table.Entry
	if at.seeds != nil {
		entry = v.spreadEntry(at.seeds.spread(at.metric))
	} else {
		e, own := at.Metrics[at.metric], score{at.Cell, at.metric}
		entry = table.Entry{Text: v.number(e.Value), Best: v.best[own], Mark: v.tests.marks[own]}
		if st.intervals {
			entry.Detail = v.interval(e)
		}
		if e.N != at.N && (st.listing || st.intervals) {
			entry.Detail = lists.JoinSome(" ", entry.Detail, fmt.Sprintf("n=%d", e.N))
		}
	}
	if depth := at.cells()[0].Metrics[at.metric].Depth; depth > 0 {
		entry.Detail = lists.JoinSome(" ", entry.Detail, fmt.Sprintf("depth=%d", depth))
	}
	if !st.listing {
		entry.Mark += troubles(at.result)
	}
	return entry
}

// troubles returns the marks of a result with items that score zero for want of a prediction.
func troubles(r result) string {
	if r.incomplete() {
		return markIncomplete
	} else if slices.ContainsFunc(r.cells(), hasFailures) {
		return markFailures
	}
	return ""
}

func (v *view) spreadEntry(mean, deviation float64, ok bool) table.Entry {
	if !ok {
		return table.Entry{Text: absent}
	}
	return table.Entry{Text: v.number(mean), Detail: "± " + v.number(deviation)}
}

// ofCell returns a column of a listing. It is empty for a mean over seeds.
func ofCell(heading string, kind table.Kind, text func(*results.Cell) string) column {
	return column{table.Column{Heading: heading, Kind: kind}, func(row *line) table.Entry {
		if row.first.seeds != nil {
			return table.Entry{}
		}
		return table.Entry{Text: text(row.first.Cell)}
	}}
}

// withSpreads follows each metric's column with those for its ties and its folds.
func (v *view) withSpreads(scores []column) []column {
	var columns []column
	for i, metric := range v.metrics[:min(len(v.metrics), len(scores))] {
		columns = append(columns, scores[i])
		if v.has(func(c *results.Cell) bool { return hasWideTies(c.Metrics[metric]) }) {
			columns = append(columns, ofCell(metric+" ties", table.Text, func(c *results.Cell) string {
				if e := c.Metrics[metric]; hasWideTies(e) {
					return v.bound(e.Ties[0]) + "–" + v.bound(e.Ties[1])
				}
				return ""
			}))
		}
		if v.has(func(c *results.Cell) bool { return hasFolds(c.Metrics[metric]) }) {
			columns = append(columns, ofCell(metric+" by fold", table.Text, func(c *results.Cell) string {
				entry := v.spreadEntry(foldSpread(c.Metrics[metric]))
				return lists.JoinSome(" ", entry.Text, entry.Detail)
			}))
		}
	}
	return columns
}

func count(heading string, of func(*results.Cell) int) column {
	return ofCell(heading, table.Number, func(c *results.Cell) string { return strconv.Itoa(of(c)) })
}

func hasUnscored(c *results.Cell) bool { return c.Items > c.N }

func (v *view) countColumns() []column {
	columns := []column{count("n", func(c *results.Cell) int { return c.N })}
	if v.has(hasUnscored) {
		columns = append(columns, count("Items", func(c *results.Cell) int { return c.Items }))
	}
	columns = append(columns, count("Failed", func(c *results.Cell) int { return c.Failed }))
	if v.has(func(c *results.Cell) bool { return c.Counts["examples"] > 0 }) {
		columns = append(columns, ofCell("Examples", table.Number, func(c *results.Cell) string {
			if mean, ok := meanExamples(c); ok {
				return fmt.Sprintf("%.1f", mean)
			}
			return absent
		}))
	}
	return columns
}

func (v *view) usageColumns() []column {
	var columns []column
	if v.has(func(c *results.Cell) bool { return tokens(c) > 0 }) {
		columns = append(columns,
			count("Tokens in", func(c *results.Cell) int { return c.Usage.InputTokens }),
			count("Tokens out", func(c *results.Cell) int { return c.Usage.OutputTokens }))
	}
	if v.has(isPaid) {
		columns = append(columns, ofCell("Cost", table.Number, func(c *results.Cell) string {
			if lacksPrice(c) {
				return "unknown"
			}
			if cost := c.Usage.Cost; cost > 0 && cost < 0.0001 {
				return "<0.0001"
			}
			return fmt.Sprintf("%.4f", c.Usage.Cost)
		}))
	}
	return columns
}

// acrossSplits reports whether some dataset was scored on several splits.
func (v *view) acrossSplits() bool {
	splits := map[string]string{}
	return slices.ContainsFunc(v.cells, func(c *results.Cell) bool {
		if isScored(c) {
			splits[c.Dataset] = cmp.Or(splits[c.Dataset], c.Split)
		}
		return isScored(c) && splits[c.Dataset] != c.Split
	})
}

// byCell returns a table with a row for each cell that entries has something
// for, or several, under stubs that name the cell.
func (v *view) byCell(subject string, columns []table.Column, entries func(*results.Cell) []table.Row) *table.Table {
	t := &table.Table{Title: v.subtitle(subject), Notes: v.commonNotes()}
	several := len(v.groups) > 1
	if several {
		t.Columns = columnsOf(table.Stub, "Dataset", "Split")
	} else if len(v.groups) == 1 {
		t.Title = v.subtitle(subject + ", " + v.groups[0].name())
	}
	t.Columns = slices.Concat(t.Columns, columnsOf(table.Stub, "System"), columns)
	for _, g := range v.groups {
		var rows table.Group
		for _, cell := range g.cells {
			stubs := table.Row{{Text: v.label(*cell)}}
			if incomplete(cell) {
				stubs[0].Text += incompleteMark
			}
			if several {
				stubs = append(table.Row{{Text: v.dataset(cell)}, {Text: cell.Split}}, stubs...)
			}
			own := entries(cell)
			for _, row := range own {
				rows = append(rows, slices.Concat(stubs, row))
			}
			if len(own) > 1 {
				t.Groups, rows = append(t.Groups, rows), nil
			}
		}
		if rows != nil {
			t.Groups = append(t.Groups, rows)
		}
	}
	if t.Groups == nil {
		return nil
	} else if rows := slices.Concat(t.Groups...); len(rows) == len(t.Groups) {
		t.Groups = []table.Group{rows}
	}
	return t
}

// subtitle is the title of a table or plot other than the main one.
func (v *view) subtitle(subject string) string {
	return v.withLimit(lists.JoinSome(": ", v.name, subject))
}

func columnsOf(kind table.Kind, headings ...string) []table.Column {
	columns := make([]table.Column, len(headings))
	for i, heading := range headings {
		columns[i] = table.Column{Heading: heading, Kind: kind}
	}
	return columns
}
