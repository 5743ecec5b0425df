package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/reports/internal/table"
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

func (v *view) seedsLabel(set seedSet) string {
	return fmt.Sprintf("%s, mean of %d seeds", v.label(withoutSeeds(set[0])), len(set))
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

func (set seedSet) entry(metric string) table.Entry {
	mean, deviation, ok := set.spread(metric)
	if !ok {
		return table.Entry{Text: absent}
	}
	return table.Entry{Text: fmt.Sprintf("%.4f", mean), Detail: fmt.Sprintf("± %.4f", deviation)}
}

// seedTable is the unrounded form of the means, with a row for each set and metric.
func (v *view) seedTable() *table.Table {
	t := new(table.Table)
	for _, heading := range []string{"dataset", "split", "system", "metric"} {
		t.Columns = append(t.Columns, table.Column{Heading: heading, Kind: table.Stub})
	}
	for _, heading := range []string{"seeds", "mean", "sd", "incomplete", "limit"} {
		t.Columns = append(t.Columns, table.Column{Heading: heading, Kind: table.Number})
	}
	for _, g := range v.groups {
		var rows table.Group
		sets := g.seedSets()
		for _, cell := range g.cells {
			set := sets[cell]
			if set == nil {
				continue
			}
			for _, metric := range v.metrics {
				mean, deviation, ok := set.spread(metric)
				rows = append(rows, table.Row{
					{Text: g.dataset}, {Text: g.split}, {Text: withoutSeeds(cell).Label()}, {Text: metric},
					{Text: strconv.Itoa(len(set))}, {Text: exactIf(mean, ok)}, {Text: exactIf(deviation, ok)},
					{Text: strconv.FormatBool(slices.ContainsFunc(set, incomplete))}, {Text: exactIf(float64(v.limit), v.limit > 0)},
				})
			}
		}
		t.Groups = append(t.Groups, rows)
	}
	return t
}
