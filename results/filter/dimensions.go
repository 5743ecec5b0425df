package filter

import (
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
)

// Dimensions returns those of the names that a table of the cells can have down
// or across, and an error for the first that it cannot.
func Dimensions(names []string, cells []*results.Cell) (dimensions []string, err error) {
	valid := []string{"dataset", "language", "split", "system", "output", "metric"}
	for _, cell := range cells {
		valid = slices.AppendSeq(valid, maps.Keys(cell.Params))
		for _, axis := range cell.Axes {
			valid = append(valid, axis.Key, results.LastKey(axis.Key))
		}
	}
	for _, name := range names {
		switch {
		case name == "" || slices.Contains(dimensions, name):
		case slices.Contains(valid, name):
			dimensions = append(dimensions, name)
		case err == nil:
			err = suggest.Unknown("dimension", name, valid)
		}
	}
	return dimensions, err
}
