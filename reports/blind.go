package reports

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// blindNotes says on which datasets a metric cannot see the texts that it scores.
func blindNotes(cells []*results.Cell, names ...string) (notes []string) {
	for _, metric := range names {
		var reason string
		var datasets []string
		for _, cell := range cells {
			if blind := cell.Metrics[metric].Blind; blind != "" {
				reason, datasets = cmp.Or(reason, blind), lists.AppendNew(datasets, cell.Dataset)
			}
		}
		if datasets != nil {
			notes = append(notes, fmt.Sprintf("Caution: %s.", metrics.BlindWarning(metric, strings.Join(datasets, ", "), reason)))
		}
	}
	return notes
}

// blindText is blindNotes for a column of a table for programs. A mean has those of its parts.
func (v *view) blindText(cell *results.Cell, names ...string) string {
	if parts := v.averaged[cell]; parts != nil {
		return strings.Join(blindNotes(parts, names...), " ")
	}
	return strings.Join(blindNotes([]*results.Cell{cell}, names...), " ")
}
