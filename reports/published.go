package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/pivot"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// mostPrinted is how many published figures a terminal lists one by one.
const mostPrinted = 40

// publishedTable sets some of all the figures beside what was measured. The rows of one source,
// dataset and split form a group. A name that all rows share, other than the system's, goes into the title.
func publishedTable(v *view.View, shown, all []view.Figure) *table.Table {
	t := &table.Table{Notes: publishedNotes(v, shown, all), Columns: slices.Concat(
		table.Columns(table.Stub, "Source", "Dataset", "Split", "System", "Metric"),
		table.Columns(table.Score, "Published", "Measured"), table.Columns(table.Number, "Difference"), table.Columns(table.Text, "Inside"),
	)}
	groupOf := map[[3]string]int{}
	for _, f := range shown {
		dataset, system := figureNames(v, f)
		key := [3]string{f.Source, dataset, f.Split}
		if _, ok := groupOf[key]; !ok {
			groupOf[key] = len(t.Groups)
			t.StartGroup()
		}
		row := append(table.Texts(f.Source, dataset, f.Split, system, f.Metric), figureEntries(v.Numbers, f)...)
		t.Groups[groupOf[key]] = append(t.Groups[groupOf[key]], row)
	}
	shared := t.RemoveConstant(0, 1, 2, 4)
	t.Title = v.WithLimit(lists.JoinSome(": ", "Published and measured", lists.JoinSome("; ", shared...)))
	return t
}

// figureNames names a figure's dataset and system as the other tables do.
func figureNames(v *view.View, f view.Figure) (dataset, system string) {
	dataset, system = f.Dataset, f.Label
	if f.Parts != nil {
		system = v.Label(*f.Parts[0])
	}
	// The cells of any system show how the dataset was prepared, so this works for a figure that none measures.
	at := slices.IndexFunc(v.Cells, func(cell *results.Cell) bool {
		return cell.Split == f.Split && (cell.Dataset == f.Dataset || cell.Family == f.Dataset)
	})
	if at >= 0 {
		dataset = view.WithPreparation(dataset, v.Cells[at])
		if v.Cells[at].Dataset != f.Dataset {
			dataset += ", mean"
		}
	}
	if len(f.Parts) > 1 {
		dataset += fmt.Sprintf(" of %d", len(f.Parts))
	}
	return dataset, system
}

// figureEntries gives the published figure with the digits of its source, and then what was measured.
func figureEntries(n table.Numbers, f view.Figure) table.Row {
	asPublished := table.Numbers{Scale: n.Scale, Digits: max(0, f.Digits-int(math.Floor(math.Log10(n.Scale))))}
	measured, difference := estimateEntry(n, f.Estimate()), absent
	if f.Measured != nil {
		measured.Mark, difference = figureMark(f), figureDifference(n, f)
	}
	return table.Row{{Text: asPublished.Score(f.Value)}, measured, {Text: difference}, {Text: string(f.Outcome)}}
}

// figureMark tells of failed or untried items behind the measured score.
func figureMark(f view.Figure) string {
	if f.Measured == nil {
		return ""
	}
	return failureMark(f.Parts)
}

// figureDifference is the measured score less the published one, with a true minus sign.
func figureDifference(n table.Numbers, f view.Figure) string {
	return strings.Replace(n.Signed(f.Estimate().Value-f.Value), "-", "−", 1)
}

// publishedNotes counts the outcomes of all the figures, and explains those that are shown.
func publishedNotes(v *view.View, shown, all []view.Figure) []string {
	outcomes := map[view.Outcome]int{}
	for _, f := range all {
		outcomes[f.Outcome]++
	}
	inside, compared := outcomes[view.Inside], outcomes[view.Inside]+outcomes[view.Outside]
	var reasons []string
	notCompared := []view.Outcome{view.CutByLimit, view.Incomplete, view.FewerLanguages, view.Deduplicated, view.NoGold, view.NotRun}
	for _, outcome := range notCompared {
		if outcomes[outcome] > 0 {
			reasons = append(reasons, fmt.Sprintf("%d %s", outcomes[outcome], outcome))
		}
	}
	var estimates []metrics.Estimate
	var cells view.Cells
	for _, f := range shown {
		estimates = append(estimates, f.Estimate())
		cells = append(cells, f.Parts...)
	}
	measured := figuresWhere(shown, isMeasured)
	some := func(test func(view.Figure) bool) bool { return slices.ContainsFunc(measured, test) }
	return slices.Concat(
		notesIf(compared > 0, fmt.Sprintf("Published figures inside the measured interval: %d of %d.", inside, compared)),
		notesIf(reasons != nil, "Not compared: "+strings.Join(reasons, ", ")+"."),
		notesIf(len(measured) > 0, append(estimateNotes(v.Numbers, estimates), "Difference: measured less published.")...),
		notesIf(some(view.Figure.IsCompared),
			"Inside: the interval holds a value that rounds to the published figure. The wider the interval, the less that says."),
		notesIf(some(isMean), "A mean over languages is unweighted."),
		notesIf(some(func(f view.Figure) bool { return view.HasFolds(f.Parts[0].Metrics[f.Metric]) }),
			"Under cross-validation the measured score is the folds' mean, with the pooled score's interval moved to it."),
		notesIf(some(func(f view.Figure) bool { return f.Measured.Prepared != "" }),
			"A prepared split is as this run made it, and need not have the source's items."),
		notesIf(some(func(f view.Figure) bool { return figureMark(f) != "" }), failureNotes(v.Cells)...),
		modelNotes(cells),
		v.Notes(),
	)
}

func isMeasured(f view.Figure) bool { return f.Measured != nil }

func isMean(f view.Figure) bool { return len(f.Parts) > 1 }

func figuresWhere(figures []view.Figure, test func(view.Figure) bool) []view.Figure {
	return slices.DeleteFunc(slices.Clone(figures), func(f view.Figure) bool { return !test(f) })
}

// modelNotes names the models that were measured, since --set may have put another in the place of the source's.
func modelNotes(cells view.Cells) []string {
	var models []string
	for _, cell := range cells {
		models = lists.AppendNew(models, cell.Models()...)
	}
	return notesIf(models != nil, "Measured with "+strings.Join(models, ", ")+".")
}

// briefPublishedTable is publishedTable for a terminal.
func briefPublishedTable(v *view.View, all []view.Figure) *table.Table {
	shown := fewFigures(all)
	t := publishedTable(v, shown, all)
	if len(shown) < len(all) {
		t.Notes = append(t.Notes,
			fmt.Sprintf("These are %d of the %d figures in %s/published.md.", len(shown), len(all), folders.TablesFolder))
	}
	return t
}

// fewFigures shortens a long list to the figures that were measured. If those are too many,
// it keeps the means among them, or else the figures that lie outside their intervals.
func fewFigures(all []view.Figure) []view.Figure {
	if len(all) <= mostPrinted/2 {
		return all
	}
	measured := figuresWhere(all, isMeasured)
	for _, few := range [][]view.Figure{measured, figuresWhere(measured, isMean)} {
		if len(few) > 0 && len(few) <= mostPrinted {
			return few
		}
	}
	few := figuresWhere(all, func(f view.Figure) bool { return f.Outcome == view.Outside })
	if len(few) == 0 {
		few = all
	}
	return few[:min(len(few), mostPrinted)]
}

// differenceTable has the shape of the main table, so that a paper's whole grid can be
// checked at a glance. It is nil if that table is a listing, or if no figure was compared.
func differenceTable(v *view.View, main *pivot.Pivot, figures []view.Figure) *table.Table {
	figures = figuresWhere(figures, view.Figure.IsCompared)
	if main.Listing || len(figures) == 0 {
		return nil
	}
	t := pivotTable(v, main, pointColumns(main, func(point *pivot.Point) table.Entry {
		parts := v.PartsOf(point.Cell)
		i := slices.IndexFunc(figures, func(f view.Figure) bool { return f.Metric == point.Metric && slices.Equal(f.Parts, parts) })
		if i < 0 {
			return table.Entry{Text: absent}
		}
		entry := table.Entry{Text: figureDifference(v.Numbers, figures[i])}
		if figures[i].Outcome == view.Outside {
			entry.Mark = markOutside
		}
		return entry
	}))
	t.Title += ", measured less published"
	t.Notes = slices.Concat([]string{
		"An exclamation mark: the published figure lies outside the measured 95% interval.",
		"A dash stands where there is no figure, or no score to compare it with.",
	}, scaleNotes(v.Numbers), v.IntervalNotes(), modelNotes(v.Cells), v.Notes())
	return t
}
