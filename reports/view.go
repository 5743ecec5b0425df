package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/paired"
	"github.com/claimgrid/claimgrid/results"
)

const (
	// sameScore absorbs the rounding of equal scores summed in different orders.
	sameScore = 1e-12

	// wideTies is the width from which the range that tie order allows is shown.
	wideTies = 0.01
)

// A view is the cells of a summary as every table and plot sees them.
type view struct {
	choices
	summary *results.Summary
	name    string
	limit   int
	metrics []string
	cells   []*results.Cell // those that the choices show
	groups  []group
	axes    map[string][]string // the keys of each system's axes

	withMeans []group                           // the groups, and the means over languages
	averaged  map[*results.Cell][]*results.Cell // the cells of each such mean
	best      map[score]bool
	tests     tests

	warnings []string // for whoever asked for the report
}

// A group is the cells of one split of one dataset, whose scores are comparable.
type group struct {
	dataset, split string
	cells          []*results.Cell
	languages      int // if the cells are means over so many
}

// A score names one cell's value on one metric.
type score struct {
	cell   *results.Cell
	metric string
}

// newView makes the choices of the config alone.
func newView(summary *results.Summary) *view {
	v, _ := chosenView(summary, nil) // only a flag can be an error
	return v
}

func chosenView(summary *results.Summary, flags map[string]any) (*view, error) {
	summary = new(*summary)
	renamed := paired.NameApart(summary)
	v := &view{
		warnings: renamed,
		summary:  summary, name: summary.Name, limit: summary.Limit, metrics: slices.Clone(summary.Metrics),
		axes: map[string][]string{}, best: map[score]bool{},
	}
	for i := range summary.Cells {
		cell := &summary.Cells[i]
		v.cells, v.limit = append(v.cells, cell), max(v.limit, cell.Limit)
		for _, name := range slices.Sorted(maps.Keys(cell.Metrics)) {
			v.metrics = lists.AppendNew(v.metrics, name)
		}
		for _, axis := range cell.Axes {
			v.axes[cell.System] = lists.AppendNew(v.axes[cell.System], axis.Key)
		}
	}
	if err := v.choose(flags); err != nil {
		return nil, err
	}
	for _, cell := range v.cells {
		at := slices.IndexFunc(v.groups, func(g group) bool { return g.dataset == cell.Dataset && g.split == cell.Split })
		if at < 0 {
			at, v.groups = len(v.groups), append(v.groups, group{dataset: cell.Dataset, split: cell.Split})
		}
		v.groups[at].cells = append(v.groups[at].cells, cell)
	}
	v.addMeans()
	for _, g := range v.withMeans {
		for _, metric := range v.metrics {
			for _, cell := range g.best(metric) {
				v.best[score{cell, metric}] = true
			}
		}
	}
	return v, nil
}

// has reports whether any cell passes the test.
func (v *view) has(test func(*results.Cell) bool) bool { return slices.ContainsFunc(v.cells, test) }

// hasEstimate reports whether any cell's estimate on any metric does.
func (v *view) hasEstimate(test func(metrics.Estimate) bool) bool {
	return v.has(func(c *results.Cell) bool {
		return slices.ContainsFunc(v.metrics, func(metric string) bool { return test(c.Metrics[metric]) })
	})
}

// dataset names the cell's, with what was done to its split: "claims/deu (cleaned)".
func (v *view) dataset(cell *results.Cell) string { return withPreparation(cell.Dataset, cell) }

func withPreparation(name string, cell *results.Cell) string {
	if cell.Prepared == "" {
		return name
	}
	return name + " (" + cell.Prepared + ")"
}

// label is the cell's own, but with "seed=2" for "models.tuned.train.seed=2"
// where no other axis of its system ends in that key.
func (v *view) label(cell results.Cell) string {
	cell.Axes = slices.Clone(cell.Axes)
	for i, axis := range cell.Axes {
		last := lastKey(axis.Key)
		if !slices.ContainsFunc(v.axes[cell.System], func(key string) bool { return key != axis.Key && lastKey(key) == last }) {
			cell.Axes[i].Key = last
		}
	}
	return cell.Label()
}

// lastKey returns the last key of a dotted path.
func lastKey(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

func (g group) name() string {
	name := withPreparation(g.dataset, g.cells[0])
	if g.languages > 0 {
		name += fmt.Sprintf(", mean of %d languages", g.languages)
	}
	return lists.JoinSome(", ", name, g.split)
}

// shortNames names groups by their languages if they differ in nothing else,
// and then also returns what they share.
func shortNames(groups []group) (names []string, shared string) {
	rest := func(g group) string {
		return lists.JoinSome(", ", withPreparation(g.cells[0].Family, g.cells[0]), g.split)
	}
	alike := len(groups) > 1 && !slices.ContainsFunc(groups, func(g group) bool { return g.cells[0].Family == "" || rest(g) != rest(groups[0]) })
	for _, g := range groups {
		switch {
		case !alike:
			names = append(names, g.name())
		case g.languages > 0:
			names = append(names, meanLabel)
		default:
			names, shared = append(names, g.cells[0].Language), rest(g)
		}
	}
	return names, shared
}

// best returns the cells with the highest score. An incomplete or outdated cell is
// never among them. Nor is a cell with nothing to be compared with, or one that scores 0.
func (g group) best(metric string) []*results.Cell {
	scored := slices.DeleteFunc(slices.Clone(g.cells), func(c *results.Cell) bool { return !scores(c, metric) })
	if len(scored) < 2 {
		return nil
	}
	outdated := g.outdated(metric)
	scored = slices.DeleteFunc(scored, func(c *results.Cell) bool { return incomplete(c) || outdated[c] })
	top := 0.0
	for _, cell := range scored {
		top = max(top, cell.Metrics[metric].Value)
	}
	return slices.DeleteFunc(scored, func(c *results.Cell) bool { return top == 0 || c.Metrics[metric].Value < top-sameScore })
}

// scores reports whether the cell has a value for the metric.
func scores(cell *results.Cell, metric string) bool { return cell.Metrics[metric].N > 0 }

func isScored(cell *results.Cell) bool { return cell.N > 0 }

func hasFailures(cell *results.Cell) bool { return cell.Failed > 0 }

func incomplete(cell *results.Cell) bool { return cell.Incomplete != "" }

func hasWideTies(e metrics.Estimate) bool { return e.Ties != nil && e.Ties[1]-e.Ties[0] >= wideTies }

// meanExamples returns the number of examples an item was given, on average.
func meanExamples(cell *results.Cell) (mean float64, ok bool) {
	total, ok := cell.Counts["examples"]
	if !ok || cell.Items == 0 {
		return 0, false
	}
	return float64(total) / float64(cell.Items), true
}

// causes words counts of failed items, as in "2 refused, 1 unreadable".
func causes(statuses map[string]int) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(statuses)) {
		parts = append(parts, fmt.Sprintf("%d %s", statuses[status], status))
	}
	return strings.Join(parts, ", ")
}

func distinct(texts []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(texts)))) == len(texts)
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
