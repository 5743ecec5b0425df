package view

import (
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/results"
)

// A Result is what has scores in a table: a cell, a mean over languages, or a
// mean over the seeds of either.
type Result struct {
	*results.Cell
	Languages int // the number that it is a mean over, or 0

	// Seeds holds two or more cells that differ only in their seeds, if the result is
	// their mean. Cell is then the first of them, without its axes of seeds.
	Seeds Cells
}

// Results lists them in the order of a table's rows. A mean over seeds follows its last cell.
func (v *View) Results() []Result {
	var all []Result
	for _, g := range v.WithMeans {
		byLabel := map[string]Cells{}
		for _, cell := range g.Cells.Where(hasSeed) {
			label := withoutSeeds(cell).Label()
			byLabel[label] = append(byLabel[label], cell)
		}
		endingAt := map[*results.Cell]Cells{}
		for _, seeds := range byLabel {
			endingAt[seeds[len(seeds)-1]] = seeds
		}
		for _, cell := range g.Cells {
			all = append(all, Result{Cell: cell, Languages: g.Languages})
			seeds := endingAt[cell]
			if len(seeds) > 1 {
				all = append(all, Result{Cell: withoutSeeds(seeds[0]), Languages: g.Languages, Seeds: seeds})
			}
		}
	}
	return all
}

func hasSeed(cell *results.Cell) bool { return slices.ContainsFunc(cell.Axes, results.Axis.IsSeed) }

func withoutSeeds(cell *results.Cell) *results.Cell {
	bare := *cell
	bare.Axes = slices.DeleteFunc(slices.Clone(cell.Axes), results.Axis.IsSeed)
	return &bare
}

// IsOverSeeds reports whether the result is a mean over seeds.
func (r Result) IsOverSeeds() bool { return r.Seeds != nil }

// Cells returns those that the result's scores are made of.
func (r Result) Cells() Cells {
	if r.IsOverSeeds() {
		return r.Seeds
	}
	return Cells{r.Cell}
}

// Spread returns the mean of two or more cells' scores and their sample standard
// deviation, which divides by one less than their number.
func (cells Cells) Spread(metric string) (mean, deviation float64, ok bool) {
	if !cells.HaveScores(metric) {
		return 0, 0, false
	}
	for _, cell := range cells {
		mean += cell.Metrics[metric].Value
	}
	mean /= float64(len(cells))
	for _, cell := range cells {
		deviation = math.Hypot(deviation, cell.Metrics[metric].Value-mean)
	}
	return mean, deviation / math.Sqrt(float64(len(cells)-1)), true
}
