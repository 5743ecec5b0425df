package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
)

// A system is what gets tested: a cell, or the mean of its namesakes on several datasets.
type system struct {
	run     *Run
	name    string // tells it from the others on its items
	cells   view.Cells
	members []*system  // those that it is the mean of, if any
	repeats view.Cells // those that its cell is the mean of, if any
	samples samples    // nil until they are read
	unread  error      // why they could not be

	texts    func() (map[string]string, error) // its originalTexts, which are read once
	identity func() string                     // what describe gives, made once
}

func newSystem(run *Run, name string, cell *results.Cell, repeats view.Cells) *system {
	s := &system{run: run, name: name, cells: view.Cells{cell}, repeats: repeats}
	s.texts, s.identity = sync.OnceValues(s.originalTexts), sync.OnceValue(s.describe)
	return s
}

func (s *system) cell() *results.Cell { return s.cells[0] }

// table names the [[dataset]] table that the system's cell belongs to.
func (s *system) table() string { return cmp.Or(s.cell().Family, s.cell().Dataset) }

// side returns the system as a comparison reports it.
func (s *system) side(metric string) Side {
	side := Side{Name: s.name, Folder: s.run.Dir, Cells: s.cells.IDs()}
	for _, cell := range s.cells {
		side.Failed += cell.Failed
		side.Value += cell.Metrics[metric].Value
	}
	side.Value /= float64(len(s.cells))
	if s.samples[metric].changed {
		side.Value = s.samples[metric].Value()
	}
	return side
}

// caution says why the system's interval may be too narrow. A trivial baseline has
// no caution: it never predicts most labels, but that is not due to chance.
func (s *system) caution(metric string) string {
	if s.cell().Baseline {
		return ""
	}
	return s.cells.Caution(metric)
}

// blind says why the metric says little on one of the system's datasets, or returns "".
func (s *system) blind(metric string) string {
	for _, cell := range s.cells {
		if reason := cell.Metrics[metric].Blind; reason != "" {
			return metrics.BlindWarning(metric, cell.Dataset, reason)
		}
	}
	return ""
}

// meanOf returns the unweighted mean of some systems, under the name of the first.
func meanOf(members []*system) *system {
	mean := &system{run: members[0].run, name: members[0].name, members: members}
	var parts []samples
	for _, member := range members {
		mean.cells = append(mean.cells, member.cells...)
		parts = append(parts, member.samples)
		mean.unread = cmp.Or(mean.unread, member.unread)
	}
	mean.samples, mean.identity = meanSamples(parts), sync.OnceValue(mean.describe)
	return mean
}

// systemsOf returns the runs' cells that have scores, with a mean in place of each system's repeats.
func systemsOf(runs ...*Run) (all []*system) {
	for _, run := range runs {
		var stored view.Cells
		for i := range run.Summary.Cells {
			stored = append(stored, &run.Summary.Cells[i])
		}
		cells, repeats := view.AverageRepeats(stored)
		for _, cell := range cells {
			if len(cell.Metrics) == 0 {
				continue
			}
			name := cell.Label()
			if len(runs) > 1 {
				name = run.Dir + ": " + name
			}
			all = append(all, newSystem(run, name, cell, repeats[cell]))
		}
	}
	return all
}

// where returns a new list of the systems that pass the test.
func where(all []*system, test func(*system) bool) []*system {
	return slices.DeleteFunc(slices.Clone(all), func(s *system) bool { return !test(s) })
}

// ofRun returns the systems of one run.
func ofRun(all []*system, run *Run) []*system {
	return where(all, func(s *system) bool { return s.run == run })
}

// matching returns the systems for which all the terms hold. It refuses terms that leave none.
func matching(all []*system, terms filter.Filter) ([]*system, error) {
	if len(terms) == 0 {
		return slices.Clone(all), nil
	}
	cells := make([]*results.Cell, len(all))
	for i, s := range all {
		cells[i] = s.cell()
	}
	if err := terms.Check(cells); err != nil {
		return nil, err
	}
	return where(all, func(s *system) bool { return terms.Matches(s.cell()) }), nil
}

// complete leaves out the cells that were not run to the end, whose scores are only lower bounds.
func complete(all []*system) (kept []*system, warnings []string) {
	for _, s := range all {
		cell := s.cell()
		if view.IsIncomplete(cell) {
			warnings = append(warnings,
				fmt.Sprintf("%s in %s is left out, because it is incomplete: %s", cell.Name(), s.run.Dir, cell.Incomplete))
		} else {
			kept = append(kept, s)
		}
	}
	return kept, warnings
}

// metricsOf returns the systems' metrics in the order of their tables, or those of them that are asked for.
func metricsOf(all []*system, asked []string) ([]string, error) {
	var stored, chosen []string
	scored := map[string]bool{}
	for _, s := range all {
		stored = lists.AppendNew(stored, s.run.Summary.Metrics...)
		for name := range s.cell().Metrics {
			scored[name] = true
		}
	}
	stored = slices.DeleteFunc(stored, func(name string) bool { return !scored[name] })
	for _, name := range asked {
		i := slices.IndexFunc(stored, func(have string) bool { return strings.EqualFold(have, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fault.Inputf("the results hold no scores of that metric: %w", suggest.Unknown("metric", name, stored))
		}
		chosen = lists.AppendNew(chosen, stored[i])
	}
	switch {
	case len(stored) == 0:
		return nil, fault.Inputf("the results list no metric")
	case len(asked) == 0:
		return stored, nil
	}
	return chosen, nil
}

// readAll gives the systems their samples.
func readAll(ctx context.Context, all []*system, names []string, definitions []metrics.Definition, rules scoring) error {
	return inParallel(ctx, len(all), func(i int) (err error) {
		s := all[i]
		s.samples, err = s.read(names, definitions, rules)
		if err != nil {
			return err
		}
		for _, metric := range names {
			if s.samples[metric].parts == nil && s.cells.HaveScores(metric) {
				return fault.Inputf("%s: %s: the items have no scores for %s, and this program does not define it: choose other metrics",
					s.run.Dir, s.cell().Name(), metric)
			}
		}
		return nil
	})
}

// A group is systems on the same items.
type group struct {
	dataset, split string
	systems        []*system
}

func groupsOf(all []*system) (groups []*group) {
	for _, s := range all {
		cell := s.cell()
		i := slices.IndexFunc(groups, func(g *group) bool { return g.dataset == cell.Dataset && g.split == cell.Split })
		if i < 0 {
			i = len(groups)
			groups = append(groups, &group{dataset: cell.Dataset, split: cell.Split})
		}
		groups[i].systems = append(groups[i].systems, s)
	}
	return groups
}

// first returns the system that stands for the group's items.
func (g *group) first() *system { return g.systems[0] }

// named returns the group's system of that name, or nil.
func (g *group) named(name string) *system {
	if i := slices.IndexFunc(g.systems, func(s *system) bool { return s.name == name }); i >= 0 {
		return g.systems[i]
	}
	return nil
}
