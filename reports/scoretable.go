package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/reports/internal/table"
	"github.com/claimgrid/claimgrid/results"
)

const (
	absent         = "–"
	incompleteMark = " (incomplete)"
	intervalNote   = "Brackets hold 95% bootstrap intervals."
)

// scoreTable is the table for people. It leaves out what no cell has, and names
// each row by label.
func (v *view) scoreTable(label func(results.Cell) string) *table.Table {
	t := v.project(slices.Concat(v.stubColumns(label), v.metricColumns(), v.countColumns(), v.usageColumns()))
	t.Title, t.Notes, t.Remarks = v.title(), v.notes(), v.remarks()
	return t
}

// paperTable is the score table with the short labels of the plots.
func (v *view) paperTable() *table.Table {
	l := v.layout("", func(*results.Cell) bool { return true })
	short := map[string]string{}
	for _, panel := range l.cells {
		for series, cells := range panel {
			for _, cell := range cells {
				short[cell.Label()] = l.Series[series]
			}
		}
	}
	return v.scoreTable(func(c results.Cell) string { return short[c.Label()] })
}

func (v *view) title() string {
	title := v.name
	if len(v.groups) == 1 {
		title = joinSome(": ", title, v.groups[0].name())
	}
	if v.limit > 0 {
		title = joinSome(" ", title, fmt.Sprintf("(--limit %d)", v.limit))
	}
	return title
}

func (v *view) stubColumns(label func(results.Cell) string) []column {
	system := plain("System", table.Stub, func(c *results.Cell) string {
		if incomplete(c) {
			return label(*c) + incompleteMark
		}
		return label(*c)
	})
	system.summary = func(set seedSet) table.Entry {
		if slices.ContainsFunc(set, incomplete) {
			return table.Entry{Text: v.seedsLabel(set) + incompleteMark}
		}
		return table.Entry{Text: v.seedsLabel(set)}
	}
	if len(v.groups) < 2 {
		return []column{system}
	}
	return []column{
		plain("Dataset", table.Stub, func(c *results.Cell) string { return c.Dataset }),
		plain("Split", table.Stub, func(c *results.Cell) string { return c.Split }),
		system,
	}
}

func (v *view) metricColumns() []column {
	var columns []column
	for _, metric := range v.metrics {
		best := v.best(metric)
		columns = append(columns, column{
			Column:  table.Column{Heading: metric, Kind: table.Score},
			entry:   func(c *results.Cell) table.Entry { return scoreEntry(c, metric, best[c]) },
			summary: func(set seedSet) table.Entry { return set.entry(metric) },
		})
		if !v.has(func(c *results.Cell) bool { return hasWideTies(c.Metrics[metric]) }) {
			continue
		}
		columns = append(columns, plain(metric+" ties", table.Text, func(c *results.Cell) string {
			if e := c.Metrics[metric]; hasWideTies(e) {
				return fmt.Sprintf("%.3f–%.3f", e.Ties[0], e.Ties[1])
			}
			return ""
		}))
	}
	return columns
}

func scoreEntry(cell *results.Cell, metric string, best bool) table.Entry {
	if !scores(cell, metric) {
		return table.Entry{Text: absent}
	}
	e := cell.Metrics[metric]
	entry := table.Entry{Text: fmt.Sprintf("%.4f", e.Value), Detail: fmt.Sprintf("[%.3f, %.3f]", e.CI95[0], e.CI95[1]), Best: best}
	if e.N != cell.N {
		entry.Detail += fmt.Sprintf(" n=%d", e.N)
	}
	return entry
}

func count(heading string, of func(*results.Cell) int) column {
	return plain(heading, table.Number, func(c *results.Cell) string { return strconv.Itoa(of(c)) })
}

func hasUnscored(c *results.Cell) bool { return c.Items > c.N }

func (v *view) countColumns() []column {
	columns := []column{count("n", func(c *results.Cell) int { return c.N })}
	if v.has(hasUnscored) {
		columns = append(columns, count("Items", func(c *results.Cell) int { return c.Items }))
	}
	columns = append(columns, count("Failed", func(c *results.Cell) int { return c.Failed }))
	if v.has(func(c *results.Cell) bool { return c.Counts["examples"] > 0 }) {
		columns = append(columns, plain("Examples", table.Number, func(c *results.Cell) string {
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
	if v.has(func(c *results.Cell) bool { return c.Usage.InputTokens+c.Usage.OutputTokens > 0 }) {
		columns = append(columns,
			count("Tokens in", func(c *results.Cell) int { return c.Usage.InputTokens }),
			count("Tokens out", func(c *results.Cell) int { return c.Usage.OutputTokens }))
	}
	if v.has(func(c *results.Cell) bool { return c.Usage.Cost > 0 }) {
		columns = append(columns, plain("Cost", table.Number, func(c *results.Cell) string {
			if cost := c.Usage.Cost; cost > 0 && cost < 0.0001 {
				return "<0.0001"
			}
			return fmt.Sprintf("%.4f", c.Usage.Cost)
		}))
	}
	return columns
}

// notes explains what the table shows, and nothing that it does not.
func (v *view) notes() []string {
	statuses := map[string]int{}
	var scored, tied, unscored bool
	for _, cell := range v.cells {
		for status, n := range cell.Statuses {
			statuses[status] += n
		}
		for _, metric := range v.metrics {
			scored, unscored = scored || scores(cell, metric), unscored || !scores(cell, metric)
			tied = tied || hasWideTies(cell.Metrics[metric])
		}
	}
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(scored, intervalNote)
	note(scored && v.hasSeeds(), seedsNote)
	note(tied, "Ties: the scores that other orders of equally ranked documents would give.")
	note(unscored, "A dash stands where there is no gold to score against.")
	note(v.has(hasUnscored), "Of the items that were run, n have gold and are scored.")
	note(v.has(func(c *results.Cell) bool { return c.Failed > 0 }),
		joinSome(": ", "Failed items score zero and stay in n", causes(statuses))+".")
	note(v.has(incomplete), incompleteNote)
	return append(notes, v.limitNote()...)
}

const incompleteNote = "Incomplete: some items were not tried and score zero, so the scores are lower bounds."

// remarks gives each metric's signatures, then what the cells warn of.
func (v *view) remarks() []string {
	var remarks []string
	for _, metric := range v.metrics {
		for _, cell := range v.cells {
			if signature := cell.Metrics[metric].Signature; signature != "" {
				remarks = appendNew(remarks, "Signature of "+metric+": "+signature)
			}
		}
	}
	for _, g := range v.groups {
		var messages []string
		raisedBy := map[string][]string{}
		for _, cell := range g.cells {
			for _, message := range append([]string{cell.Incomplete}, cell.Warnings...) {
				if message != "" {
					messages, raisedBy[message] = appendNew(messages, message), append(raisedBy[message], v.label(*cell))
				}
			}
		}
		for _, message := range messages {
			place := g.name()
			if len(raisedBy[message]) < len(g.cells) {
				place = joinSome(", ", place, strings.Join(raisedBy[message], "; "))
			}
			remarks = append(remarks, joinSome(" for ", "Warning", place)+": "+message)
		}
	}
	return remarks
}
