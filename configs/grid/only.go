package grid

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
)

// chooseJobs lists the jobs that are to run.
func chooseJobs(g *Grid) error {
	if repeat := g.Options.Repeat; repeat != nil {
		// Names are compared, since a later version may have more settings to hash into an id.
		stored := map[string]bool{}
		for _, cell := range repeat.Summary.Cells {
			stored[cell.Name()] = true
		}
		g.Jobs = slices.DeleteFunc(g.Jobs, func(j *Job) bool { return !stored[j.Cells[0].Name()] })
	}
	g.Chosen = g.Jobs
	if len(g.Options.Only) > 0 {
		chosen, err := matching(g.Jobs, g.Options.Only)
		if err != nil {
			return fmt.Errorf("--only: %w", err)
		}
		g.Chosen = chosen
	}
	markSharedRunFiles(g)
	return nil
}

// matching returns the jobs with a cell that has all the terms.
func matching(jobs []*Job, terms []string) ([]*Job, error) {
	wanted := filter.Parse(terms)
	var chosen []*Job
	var all []*results.Cell
	for _, j := range jobs {
		first := len(all)
		for _, cell := range j.Cells {
			all = append(all, j.forFilter(cell))
		}
		if slices.ContainsFunc(all[first:], wanted.Matches) {
			chosen = append(chosen, j)
		}
	}
	return chosen, wanted.Check(all)
}

// forFilter returns one of the variant's cells as terms see it. They may name its
// method as the config does, which can be a shorthand.
func (v *Variant) forFilter(cell results.Cell) *results.Cell {
	cell.Axes = append(slices.Clip(cell.Axes), results.Axis{Key: "method", Value: v.writtenMethod})
	return &cell
}

// Choose returns a copy of the grid in which only some of the chosen jobs stay chosen.
func (g *Grid) Choose(keep func(*Job) bool) *Grid {
	narrow := *g
	narrow.Chosen = slices.DeleteFunc(slices.Clone(g.Chosen), func(j *Job) bool { return !keep(j) })
	return &narrow
}

// JobOf returns the job that makes a cell of the same name, or nil.
func (g *Grid) JobOf(cell results.Cell) *Job {
	name := cell.Name()
	for _, j := range g.Jobs {
		if slices.ContainsFunc(j.Cells, func(own results.Cell) bool { return own.Name() == name }) {
			return j
		}
	}
	return nil
}
