package reports

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

const meansNote = "A mean over languages is unweighted, and needs a score in each."

// addMeans makes a group of means for each split of a dataset that spans
// languages. A mean is a cell like any other, whose Dataset is the family.
func (v *view) addMeans() {
	v.averaged = map[*results.Cell][]*results.Cell{}
	family := func(g group) [2]string { return [2]string{g.cells[0].Family, g.split} }
	languages := map[[2]string][]group{}
	for _, g := range v.groups {
		if g.cells[0].Family != "" && slices.ContainsFunc(g.cells, isScored) {
			languages[family(g)] = append(languages[family(g)], g)
		}
	}
	for _, g := range v.groups {
		v.withMeans = append(v.withMeans, g)
		all := languages[family(g)]
		if len(all) < 2 || all[len(all)-1].dataset != g.dataset {
			continue
		}
		byLabel := map[string][]*results.Cell{}
		for _, language := range all {
			for _, cell := range language.cells {
				byLabel[cell.Label()] = append(byLabel[cell.Label()], cell)
			}
		}
		means := group{dataset: g.cells[0].Family, split: g.split, languages: len(all)}
		for _, cell := range g.cells {
			if parts := byLabel[cell.Label()]; len(parts) == len(all) {
				mean := meanOf(parts)
				means.cells, v.averaged[mean] = append(means.cells, mean), parts
			}
		}
		if len(means.cells) > 0 {
			v.withMeans = append(v.withMeans, means)
		}
	}
}

// meanOf returns a cell with the parts' mean scores and the sums of their counts.
func meanOf(parts []*results.Cell) *results.Cell {
	first := parts[0]
	mean := &results.Cell{
		Dataset: cmp.Or(first.Family, first.Dataset), Family: first.Family, Split: first.Split, System: first.System, Output: first.Output,
		Axes: first.Axes, Params: first.Params, Baseline: first.Baseline,
		Metrics: map[string]metrics.Estimate{}, Counts: map[string]int{},
	}
	for _, part := range parts {
		mean.N, mean.Items, mean.Failed = mean.N+part.N, mean.Items+part.Items, mean.Failed+part.Failed
		mean.Prepared, mean.Incomplete = cmp.Or(mean.Prepared, part.Prepared), cmp.Or(mean.Incomplete, part.Incomplete)
		mean.Usage = mean.Usage.Plus(part.Usage)
		for name, n := range part.Counts {
			mean.Counts[name] += n
		}
	}
	for metric := range first.Metrics {
		if !slices.ContainsFunc(parts, func(c *results.Cell) bool { return !scores(c, metric) }) {
			mean.Metrics[metric] = meanEstimate(parts, metric)
		}
	}
	return mean
}

// meanEstimate averages the scores of independent sets of items. Its interval
// recovers each part's variance, below and above, from the part's own interval
// (MOVER; Zou and Donner, 2008), so it needs no items and keeps their skew.
func meanEstimate(parts []*results.Cell, metric string) metrics.Estimate {
	var mean metrics.Estimate
	var below, above float64
	for _, part := range parts {
		e := part.Metrics[metric]
		mean.Value, mean.N = mean.Value+e.Value, mean.N+e.N
		below, above = math.Hypot(below, e.Value-e.CI95[0]), math.Hypot(above, e.CI95[1]-e.Value)
	}
	if !slices.ContainsFunc(parts, func(c *results.Cell) bool { return c.Metrics[metric].Caution == "" }) {
		mean.Caution = parts[0].Metrics[metric].Caution
	}
	k := float64(len(parts))
	mean.CI95 = [2]float64{(mean.Value - below) / k, (mean.Value + above) / k}
	mean.Value /= k
	return mean
}

// meanTable is the unrounded form of the means, with a row for each and each metric.
func (v *view) meanTable() *table.Table {
	t := flat([]string{"dataset", "split", "system", "metric"}, "languages", "mean", "low", "high", "prepared", "incomplete", "limit", "blind")
	for _, g := range v.withMeans {
		for _, cell := range g.cells {
			for _, metric := range v.metrics {
				if e := cell.Metrics[metric]; g.languages > 0 && scores(cell, metric) {
					addRow(t, g.dataset, g.split, cell.Label(), metric, strconv.Itoa(g.languages), exact(e.Value), exact(e.CI95[0]), exact(e.CI95[1]),
						cell.Prepared, strconv.FormatBool(incomplete(cell)), v.limitText(), v.blindText(cell, metric))
				}
			}
		}
	}
	return t
}
