package reports

import (
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// outdated returns the cells of format 1 that stand beside later ones, whose
// rules for failures and for deep evidence could have given them less.
func (g group) outdated(metric string) map[*results.Cell]bool {
	later := map[string]*results.Cell{} // by signature
	for _, cell := range g.cells {
		later[cell.Metrics[metric].Signature] = cell
	}
	outdated := map[*results.Cell]bool{}
	for signature, other := range later {
		former := metrics.FormerSignature(signature)
		for _, cell := range g.cells {
			if former != signature && cell.Metrics[metric].Signature == former && (hasFailures(cell) || other.Depth > 0) {
				outdated[cell] = true
			}
		}
	}
	return outdated
}

func (v *view) outdatedNotes() (notes []string) {
	for _, g := range v.groups {
		for _, metric := range v.metrics {
			if len(g.outdated(metric)) > 0 {
				notes = lists.AppendNew(notes, "Some "+metric+" scores follow the more lenient rules of an earlier release, "+
					"and are never marked best: claimgrid compare scores them anew.")
			}
		}
	}
	return notes
}
