package reports

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
)

const seedsNote = "After ± stands the standard deviation between seeds."

// A seedSet is two or more cells of a group that differ only in their seeds.
type seedSet []*results.Cell

func isSeed(axis results.Axis) bool {
	key := lastKey(axis.Key)
	return key == "seed" || strings.HasSuffix(key, "_seed")
}

func withoutSeeds(cell *results.Cell) results.Cell {
	bare := *cell
	bare.Axes = slices.DeleteFunc(slices.Clone(cell.Axes), isSeed)
	return bare
}

// seedSets returns the group's sets, each under its last cell.
func (g group) seedSets() map[*results.Cell]seedSet {
	byLabel := map[string]seedSet{}
	for _, cell := range g.cells {
		if slices.ContainsFunc(cell.Axes, isSeed) {
			label := withoutSeeds(cell).Label()
			byLabel[label] = append(byLabel[label], cell)
		}
	}
	sets := map[*results.Cell]seedSet{}
	for _, set := range byLabel {
		if len(set) > 1 {
			sets[set[len(set)-1]] = set
		}
	}
	return sets
}

func (v *view) hasSeeds() bool {
	return slices.ContainsFunc(v.groups, func(g group) bool { return len(g.seedSets()) > 0 })
}

// spread returns the mean of the seeds' scores and their sample standard
// deviation, which divides by one less than their number.
func (set seedSet) spread(metric string) (mean, deviation float64, ok bool) {
	for _, cell := range set {
		if !scores(cell, metric) {
			return 0, 0, false
		}
		mean += cell.Metrics[metric].Value
	}
	mean /= float64(len(set))
	for _, cell := range set {
		deviation = math.Hypot(deviation, cell.Metrics[metric].Value-mean)
	}
	return mean, deviation / math.Sqrt(float64(len(set)-1)), true
}

// seedTable is the unrounded form of the means, with a row for each set and metric.
func (v *view) seedTable() *table.Table {
	t := flat([]string{"dataset", "split", "system", "metric"}, "seeds", "mean", "sd", "incomplete", "limit", "prepared", "blind")
	for _, r := range v.results() {
		for _, metric := range v.metrics {
			if r.seeds != nil {
				mean, deviation, ok := r.seeds.spread(metric)
				addRow(t, r.Dataset, r.Split, r.Label(), metric, strconv.Itoa(len(r.seeds)), exactIf(mean, ok), exactIf(deviation, ok),
					strconv.FormatBool(r.incomplete()), v.limitText(), r.Prepared, v.blindText(r.seeds[0], metric))
			}
		}
	}
	return t
}
