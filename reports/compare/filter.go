package compare

import (
	"slices"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
)

// matching returns the entrants for which all the terms hold. It refuses terms that leave none.
func matching(all []*entrant, words []string) ([]*entrant, error) {
	filter, cells := filter.Parse(words), make([]*results.Cell, len(all))
	for i, e := range all {
		cells[i] = e.cell()
	}
	if err := filter.Check(cells); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(all), func(e *entrant) bool { return !filter.Matches(e.cell()) }), nil
}
