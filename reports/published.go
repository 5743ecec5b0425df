package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

// mostPrinted is how many published figures a terminal lists one by one.
const mostPrinted = 40

// A standing is how a published figure relates to the measured interval, or
// why the two cannot be compared.
type standing string

const (
	inside     standing = "yes"
	outside    standing = "no"
	notRun     standing = "not run"
	noGold     standing = "no gold"
	cutShort   standing = "cut by --limit"
	unfinished standing = "incomplete"
	partial    standing = "fewer languages"
)

// A claim is a published figure with what the run measured for it.
type claim struct {
	results.Figure
	cells    []*results.Cell
	measured *results.Cell // the one cell or their mean; nil without a score
	standing standing
}

// claims returns the figures whose metric and cells are shown. With a filter,
// one that nothing measures is left out, having no cell to be filtered by.
func (v *view) claims() []claim {
	byID := map[string]*results.Cell{}
	for _, cell := range v.cells {
		byID[cell.ID] = cell
	}
	var claims []claim
	for _, figure := range v.summary.Published {
		c := claim{Figure: figure, standing: notRun}
		for _, id := range figure.Cells {
			c.cells = append(c.cells, byID[id])
		}
		hiddenMetric := slices.Contains(v.summary.Metrics, c.Metric) && !slices.Contains(v.metrics, c.Metric)
		if hiddenMetric || slices.Contains(c.cells, nil) || c.cells == nil && len(v.cells) < len(v.summary.Cells) {
			continue
		}
		if c.cells != nil {
			c.judge(v.summary.Published)
		}
		claims = append(claims, c)
	}
	return claims
}

// judge gives no verdict unless every item of the split was tried. A figure
// stands for all the values that round to it.
func (c *claim) judge(all []results.Figure) {
	parts := make([]*results.Cell, len(c.cells))
	for i, cell := range c.cells {
		parts[i] = overFolds(cell, c.Metric)
	}
	if c.measured = parts[0]; len(parts) > 1 {
		c.measured = meanOf(parts)
	}
	e, rounding := c.estimate(), math.Pow10(-c.Digits)/2
	switch {
	case e.N == 0:
		c.measured, c.standing = nil, noGold
	case slices.ContainsFunc(c.cells, mayBeCut):
		c.standing = cutShort
	case incomplete(c.measured):
		c.standing = unfinished
	case slices.ContainsFunc(all, c.lacks):
		c.standing = partial
	case c.Value+rounding >= e.CI95[0] && c.Value-rounding <= e.CI95[1]:
		c.standing = inside
	default:
		c.standing = outside
	}
}

// mayBeCut is false for a limit that the split is known to be shorter than.
func mayBeCut(cell *results.Cell) bool {
	return cell.Limit > 0 && (cell.Items >= cell.Limit || cell.Prepared != "")
}

// lacks reports whether the claim is a mean, and the other figure is for a
// language that the source averaged and the run did not.
func (c *claim) lacks(other results.Figure) bool {
	return other.Source == c.Source && other.Split == c.Split && strings.HasPrefix(other.Dataset, c.Dataset+"/") &&
		!slices.ContainsFunc(c.cells, func(cell *results.Cell) bool { return cell.Dataset == other.Dataset })
}

func (c *claim) estimate() metrics.Estimate {
	if c.measured == nil {
		return metrics.Estimate{}
	}
	return c.measured.Metrics[c.Metric]
}

// mark tells of failed or untried items behind the measured score.
func (c *claim) mark() string {
	if c.measured == nil {
		return ""
	}
	return troubles(result{Cell: c.measured})
}

// stubs are the texts under Source, Dataset, Split, System and Metric.
func (v *view) stubs(c claim) []string {
	dataset, system := c.Dataset, c.Label
	if c.cells != nil {
		system = v.label(*c.cells[0])
	}
	// A figure that nothing measures is still one of the prepared set.
	if at := slices.IndexFunc(v.cells, func(cell *results.Cell) bool {
		return cell.Split == c.Split && (cell.Dataset == c.Dataset || cell.Family == c.Dataset)
	}); at >= 0 {
		if dataset = withPreparation(dataset, v.cells[at]); v.cells[at].Dataset != c.Dataset {
			dataset += ", mean"
		}
	}
	if len(c.cells) > 1 {
		dataset += fmt.Sprintf(" of %d", len(c.cells))
	}
	return []string{c.Source, dataset, c.Split, system, c.Metric}
}

// publishedTable sets some of all the claims beside what was measured. A stub
// that all rows share goes into the title.
func (v *view) publishedTable(shown, all []claim) *table.Table {
	const dataset, system = 1, 3
	stubs := make([][]string, len(shown))
	for i, c := range shown {
		stubs[i] = v.stubs(c)
	}
	t := new(table.Table)
	var kept []int
	var shared []string
	for i, heading := range []string{"Source", "Dataset", "Split", "System", "Metric"} {
		if i == system || slices.ContainsFunc(stubs, func(texts []string) bool { return texts[i] != stubs[0][i] }) {
			kept, t.Columns = append(kept, i), append(t.Columns, table.Column{Heading: heading, Kind: table.Stub})
		} else if len(stubs) > 0 {
			shared = append(shared, stubs[0][i])
		}
	}
	t.Title = v.withLimit(lists.JoinSome(": ", "Published and measured", lists.JoinSome("; ", shared...)))
	t.Columns = slices.Concat(t.Columns, columnsOf(table.Score, "Published", "Measured"), columnsOf(table.Number, "Difference"), columnsOf(table.Text, "Inside"))

	var order []string
	groups := map[string]table.Group{}
	for i, c := range shown {
		var row table.Row
		for _, stub := range kept {
			row = append(row, table.Entry{Text: stubs[i][stub]})
		}
		key := fmt.Sprintf("%q", stubs[i][:dataset+2])
		order, groups[key] = lists.AppendNew(order, key), append(groups[key], append(row, v.comparison(c)...))
	}
	for _, key := range order {
		t.Groups = append(t.Groups, groups[key])
	}
	t.Notes = v.publishedNotes(shown, all)
	return t
}

// comparison gives the published figure with the digits of its source.
func (v *view) comparison(c claim) table.Row {
	digits := max(0, c.Digits-int(math.Floor(math.Log10(v.scale))))
	measured, difference := v.estimateEntry(c.estimate()), absent
	if c.measured != nil {
		measured.Mark, difference = c.mark(), v.difference(c)
	}
	return table.Row{{Text: fmt.Sprintf("%.*f", digits, c.Value*v.scale)}, measured, {Text: difference}, {Text: string(c.standing)}}
}

// difference has a sign unless it rounds to zero.
func (v *view) difference(c claim) string {
	gap := c.estimate().Value - c.Value
	switch size := v.number(math.Abs(gap)); {
	case size == v.number(0):
		return size
	case gap < 0:
		return "−" + size
	default:
		return "+" + size
	}
}

func (v *view) publishedNotes(shown, all []claim) []string {
	tally := map[standing]int{}
	for _, c := range all {
		tally[c.standing]++
	}
	var notes, withheld []string
	if judged := tally[inside] + tally[outside]; judged > 0 {
		notes = append(notes, fmt.Sprintf("Published figures inside the measured interval: %d of %d.", tally[inside], judged))
	}
	for _, s := range []standing{cutShort, unfinished, partial, noGold, notRun} {
		if tally[s] > 0 {
			withheld = append(withheld, fmt.Sprintf("%d %s", tally[s], s))
		}
	}
	if withheld != nil {
		notes = append(notes, "Not compared: "+strings.Join(withheld, ", ")+".")
	}
	estimates := make([]metrics.Estimate, len(shown))
	var cells []*results.Cell
	for i, c := range shown {
		estimates[i], cells = c.estimate(), append(cells, c.cells...)
	}
	some := func(test func(claim) bool) bool {
		return slices.ContainsFunc(shown, func(c claim) bool { return c.measured != nil && test(c) })
	}
	note := func(applies bool, texts ...string) {
		if applies {
			notes = append(notes, texts...)
		}
	}
	note(some(func(claim) bool { return true }), append(v.estimateNotes(estimates), "Difference: measured less published.")...)
	note(some(func(c claim) bool { return c.standing == inside || c.standing == outside }), "Inside: the interval holds a value that rounds to the published figure. The wider the interval, the less that says.")
	note(some(func(c claim) bool { return len(c.cells) > 1 }), "A mean over languages is unweighted.")
	note(some(func(c claim) bool { return hasFolds(c.cells[0].Metrics[c.Metric]) }), "Under cross-validation the measured score is the folds' mean, with the pooled score's interval moved to it.")
	note(some(func(c claim) bool { return c.measured.Prepared != "" }), "A prepared split is as this run made it, and need not have the source's items.")
	note(some(func(c claim) bool { return c.mark() != "" }), v.troubleNotes()...)
	return slices.Concat(notes, modelsNote(cells), v.commonNotes())
}

// modelsNote names the models that were measured, since --set may have put
// another in the place of the source's.
func modelsNote(cells []*results.Cell) []string {
	var used []string
	for _, cell := range cells {
		for _, key := range slices.Sorted(maps.Keys(cell.Params)) {
			if strings.HasPrefix(key, "models.") && lastKey(key) == "model" && strings.Count(key, ".") == 2 {
				used = lists.AppendNew(used, fmt.Sprint(cell.Params[key]))
			}
		}
	}
	if used == nil {
		return nil
	}
	return []string{"Measured with " + strings.Join(used, ", ") + "."}
}

// briefly returns the claims that a terminal shows: those that were measured
// or, if they are many, the means among them, or else the ones outside their intervals.
func briefly(claims []claim) []claim {
	if len(claims) <= mostPrinted/2 {
		return claims
	}
	var kept []claim
	for _, keep := range []func(claim) bool{
		func(claim) bool { return true },
		func(c claim) bool { return len(c.cells) > 1 },
		func(c claim) bool { return c.standing == outside },
	} {
		kept = slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return c.measured == nil || !keep(c) })
		if len(kept) > 0 && len(kept) <= mostPrinted {
			break
		}
	}
	if len(kept) == 0 {
		kept = claims
	}
	return kept[:min(len(kept), mostPrinted)]
}

// publishedValues is the unrounded form of the table, on a scale of 0 to 1.
func (v *view) publishedValues(claims []claim) *table.Table {
	t := flat([]string{"source", "dataset", "split", "system", "metric"},
		"published", "measured", "low", "high", "difference", "inside", "languages", "prepared", "blind")
	for _, c := range claims {
		e, known := c.estimate(), c.measured != nil
		addRow(t, c.Source, c.Dataset, c.Split, c.Label, c.Metric, exact(c.Value),
			exactIf(e.Value, known), exactIf(e.CI95[0], known), exactIf(e.CI95[1], known), exactIf(e.Value-c.Value, known),
			string(c.standing), strconv.Itoa(len(c.cells)), cmp.Or(c.measured, new(results.Cell)).Prepared,
			strings.Join(blindNotes(c.cells, c.Metric), " "))
	}
	return t
}
