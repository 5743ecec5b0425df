package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/results"
)

// The dimensions that every score has. Any other is the key of a setting.
const (
	byDataset  = "dataset"
	byLanguage = "language"
	bySplit    = "split"
	bySystem   = "system"
	byOutput   = "output"
	byMetric   = "metric"
)

const (
	meanLabel = "Mean"

	// mostAcross is how many systems can run across a page.
	mostAcross = 12
)

// A result is what has scores in a table: a cell, a mean over languages, or a
// mean over the seeds of either.
type result struct {
	*results.Cell
	seeds     seedSet // if set, Cell is its first member without the seed axes
	languages int     // that it is a mean over
}

// results lists them in the order of a table's rows.
func (v *view) results() []result {
	var all []result
	for _, g := range v.withMeans {
		sets := g.seedSets()
		for _, cell := range g.cells {
			all = append(all, result{Cell: cell, languages: g.languages})
			if set := sets[cell]; set != nil {
				all = append(all, result{new(withoutSeeds(set[0])), set, g.languages})
			}
		}
	}
	return all
}

// A shape says which dimensions run down a table and which across, outermost first.
type shape struct{ rows, columns []string }

func (s shape) names(d string) bool {
	return slices.Contains(s.rows, d) || slices.Contains(s.columns, d)
}

func (s shape) namesAxis(axis results.Axis) bool {
	return s.names(axis.Key) || s.names(lastKey(axis.Key))
}

// listing reports whether each row is one result, which leaves room for its counts.
func (s shape) listing() bool { return slices.Equal(s.columns, []string{byMetric}) }

// describesSystem reports whether a dimension tells the cells of one group apart.
func describesSystem(d string) bool {
	return d != byDataset && d != byLanguage && d != bySplit && d != byMetric
}

func isSetting(d string) bool { return describesSystem(d) && d != bySystem && d != byOutput }

// A value is a result's place on one dimension. Equal texts may be distinct places.
type value struct{ text, key string }

// value leaves the text of bySystem to the pivot, which words all systems together.
func (s shape) value(r result, metric, d string) value {
	switch d {
	case byDataset:
		if s.names(byLanguage) {
			return value{text: withPreparation(cmp.Or(r.Family, r.Dataset), r.Cell)}
		} else if r.languages > 0 {
			return value{fmt.Sprintf("%s, mean of %d", withPreparation(r.Dataset, r.Cell), r.languages), meanLabel}
		}
		return value{text: withPreparation(r.Dataset, r.Cell)}
	case byLanguage:
		if r.languages > 0 {
			return value{meanLabel, meanLabel}
		}
		return value{text: cmp.Or(r.Language, r.Dataset)}
	case bySplit:
		return value{text: r.Split}
	case bySystem:
		return value{key: s.system(r).Label() + s.seedsSuffix(r)}
	case byOutput:
		return value{text: r.Output}
	case byMetric:
		return value{text: metric}
	}
	return settingOf(r, d)
}

func settingOf(r result, key string) value {
	is := func(axis results.Axis) bool { return axis.Key == key || lastKey(axis.Key) == key }
	if r.seeds != nil && slices.ContainsFunc(r.seeds[0].Axes, func(axis results.Axis) bool { return is(axis) && isSeed(axis) }) {
		return value{meanLabel, meanLabel}
	}
	var texts []string
	for _, axis := range r.Axes {
		if is(axis) {
			texts = append(texts, axis.Text())
		}
	}
	if param, ok := r.Params[key]; ok && texts == nil {
		return value{text: results.Axis{Value: param}.Text()}
	}
	return value{text: strings.Join(texts, ", ")}
}

// system returns the result's cell without what other dimensions say of it.
func (s shape) system(r result) results.Cell {
	cell := *r.Cell
	cell.Axes = slices.DeleteFunc(slices.Clone(cell.Axes), s.namesAxis)
	if s.names(byOutput) {
		cell.Output = ""
	}
	return cell
}

func (s shape) seedsSuffix(r result) string {
	if r.seeds == nil || !slices.ContainsFunc(r.seeds[0].Axes, func(a results.Axis) bool { return isSeed(a) && !s.namesAxis(a) }) {
		return ""
	}
	return fmt.Sprintf(", mean of %d seeds", len(r.seeds))
}

// mainShape is the chosen one. With no choice, languages run down if a dataset
// spans them and the systems fit across, and otherwise systems do.
func (v *view) mainShape() shape {
	if len(v.rows)+len(v.columns) > 0 && v.has(isScored) {
		return shape{v.rows, v.columns}
	} else if len(v.averaged) == 0 {
		return shape{rows: []string{bySystem}}
	}
	systems := map[string]bool{}
	for _, cell := range v.cells {
		if !cell.Baseline {
			systems[cell.Label()] = true
		}
	}
	if len(systems) > mostAcross {
		return shape{columns: []string{byLanguage}}
	}
	return shape{rows: []string{byLanguage}}
}

// complete adds the dimensions that it takes to give every score its own place.
func (v *view) complete(s shape, all []result) shape {
	s = shape{slices.Clone(s.rows), slices.Clone(s.columns)}
	var blocks []string
	if !s.names(byDataset) && !s.decides(all, byDataset, byLanguage) {
		blocks = append(blocks, byDataset)
	}
	if !s.names(bySplit) && !s.decides(all, bySplit) {
		blocks = append(blocks, bySplit)
	}
	if s.needsSystem(all) {
		side := &s.rows
		if !slices.ContainsFunc(s.rows, describesSystem) && (s.columns == nil || slices.ContainsFunc(s.columns, describesSystem)) {
			side = &s.columns
		}
		at := slices.IndexFunc(*side, describesSystem)
		if at < 0 {
			at = len(*side)
		}
		*side = slices.Insert(*side, at, bySystem)
	}
	if slices.Contains(s.columns, bySystem) && !s.names(byOutput) {
		s.columns = slices.Insert(s.columns, slices.Index(s.columns, bySystem)+1, byOutput)
	}
	switch {
	case s.names(byMetric):
	case len(s.columns) == 0:
		s.columns = []string{byMetric}
	case len(v.metrics) > 1 || len(s.rows)+len(blocks) == 0:
		blocks = append(blocks, byMetric)
	}
	s.rows = append(blocks, s.rows...)
	return s
}

// decides reports whether results that agree on those of the dimensions by that
// the shape names also agree on d.
func (s shape) decides(all []result, d string, by ...string) bool {
	by = slices.DeleteFunc(slices.Clone(by), func(name string) bool { return !s.names(name) })
	seen := map[string]value{}
	for _, r := range all {
		key, own := keyOf(s.values(r, "", by)), s.value(r, "", d)
		if other, ok := seen[key]; ok && other != own {
			return false
		}
		seen[key] = own
	}
	return true
}

// needsSystem reports whether the named settings leave some result without a name of its own.
func (s shape) needsSystem(all []result) bool {
	if s.names(bySystem) {
		return false
	}
	named := slices.DeleteFunc(slices.Concat(s.rows, s.columns), func(d string) bool { return !describesSystem(d) })
	nameless := func(r result) bool {
		return !slices.ContainsFunc(s.values(r, "", named), func(v value) bool { return v.text != "" })
	}
	return slices.ContainsFunc(all, nameless) || !s.decides(all, bySystem, named...)
}

func (s shape) values(r result, metric string, dimensions []string) []value {
	values := make([]value, len(dimensions))
	for i, d := range dimensions {
		values[i] = s.value(r, metric, d)
	}
	return values
}

func keyOf(values []value) string { return fmt.Sprintf("%q", values) }

// heading names a dimension at the head of a table.
func heading(d string) string {
	if isSetting(d) {
		return symbol(d)
	}
	return strings.ToUpper(d[:1]) + d[1:]
}
