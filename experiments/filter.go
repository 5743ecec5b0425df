package experiments

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
)

// chooseJobs marks the jobs that will run, and those among them that may not.
func (e *Experiment) chooseJobs() error {
	if err := e.filterJobs(); err != nil {
		return err
	}
	e.markCarried()
	return nil
}

func (e *Experiment) filterJobs() error {
	if repeat := e.options.Repeat; repeat != nil {
		// Ids are not compared, since a later version may have more settings to hash.
		stored := map[string]bool{}
		for _, cell := range repeat.Summary.Cells {
			stored[cell.Name()] = true
		}
		e.jobs = slices.DeleteFunc(e.jobs, func(j *job) bool { return !stored[j.cells[0].Name()] })
	}

	if len(e.options.Only) == 0 {
		for _, j := range e.jobs {
			j.chosen = true
		}
		return nil
	}

	filter := filter.Parse(e.options.Only)
	var cells []*results.Cell
	for _, j := range e.jobs {
		j.chosen = false
		for _, cell := range j.cells {
			cells = append(cells, j.forFilter(cell))
			j.chosen = j.chosen || filter.Matches(cells[len(cells)-1])
		}
	}
	if err := filter.Check(cells); err != nil {
		return fmt.Errorf("--only: %w", err)
	}
	return nil
}

// forFilter returns one of the variant's cells as terms know it: by the
// shorthand that the config gives its method, too.
func (v *variant) forFilter(cell results.Cell) *results.Cell {
	cell.Axes = append(slices.Clip(cell.Axes), results.Axis{Key: "method", Value: v.alias})
	return &cell
}
