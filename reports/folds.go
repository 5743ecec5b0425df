package reports

import (
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

func hasFolds(e metrics.Estimate) bool { return len(e.Folds) > 0 && e.SD != nil }

// foldSpread returns the mean of the folds' scores and their standard deviation.
func foldSpread(e metrics.Estimate) (mean, deviation float64, ok bool) {
	if !hasFolds(e) {
		return 0, 0, false
	}
	for _, value := range e.Folds {
		mean += value
	}
	return mean / float64(len(e.Folds)), *e.SD, true
}

// overFolds returns the cell as papers report it under cross-validation: with the
// mean of the folds' scores, from which a pooled macro-F1 can be far. The interval
// moves with the score.
func overFolds(cell *results.Cell, metric string) *results.Cell {
	e := cell.Metrics[metric]
	mean, _, ok := foldSpread(e)
	if !ok {
		return cell
	}
	shift, moved := mean-e.Value, *cell
	e.Value, e.CI95 = mean, [2]float64{max(0, e.CI95[0]+shift), min(1, e.CI95[1]+shift)}
	moved.Metrics = map[string]metrics.Estimate{metric: e}
	return &moved
}

// foldTable has the shape of the main table, and the means over folds that papers report.
func (v *view) foldTable() *table.Table {
	p := v.pivot(v.mainShape(), false)
	t := p.table(p.scoreColumns(func(at point) table.Entry {
		if at.seeds != nil {
			return table.Entry{Text: absent}
		}
		entry := v.spreadEntry(foldSpread(at.Metrics[at.metric]))
		entry.Mark = troubles(at.result)
		return entry
	}))
	t.Title = v.title(p) + ", by fold"
	t.Notes = slices.Concat([]string{"The folds' mean score ± their standard deviation.", v.sizesNote()}, v.scaleNote(), v.troubleNotes(), v.commonNotes())
	return t
}

// foldValues has each fold's own score, unrounded.
func (v *view) foldValues() *table.Table {
	t := flat([]string{"dataset", "split", "system", "metric"}, "fold", "value", "prepared", "incomplete", "limit", "blind")
	for _, cell := range v.cells {
		for _, metric := range v.metrics {
			for i, value := range cell.Metrics[metric].Folds {
				addRow(t, cell.Dataset, cell.Split, cell.Label(), metric, strconv.Itoa(i+1), exact(value),
					cell.Prepared, strconv.FormatBool(incomplete(cell)), v.limitText(), v.blindText(cell, metric))
			}
		}
	}
	return t
}
