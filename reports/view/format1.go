package view

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/results"
)

// RenameFormerMetrics keeps scores of one name but of different rules apart. If the plain ROUGE of
// format 1 stands beside later ROUGE scores, it gets the name that its rule has today, which ends in ":ascii".
// It replaces fields of the summaries and changes nothing behind them, so a shallow copy protects the original.
func RenameFormerMetrics(summaries ...*results.Summary) (warnings []string) {
	former, current := map[string]bool{}, map[string]bool{} // by the name in format 1
	for _, summary := range summaries {
		for _, cell := range summary.Cells {
			for name, e := range cell.Metrics {
				if metrics.CurrentName(name, e.Signature) != name {
					former[name] = true
				} else {
					current[metrics.FormerName(name)] = true
				}
			}
		}
	}
	for name := range former {
		if current[name] {
			for _, summary := range summaries {
				renameMetrics(summary)
			}
			return []string{"the plain ROUGE of earlier releases saw only a-z and 0-9, and is called :ascii here"}
		}
	}
	return nil
}

func renameMetrics(summary *results.Summary) {
	summary.Cells, summary.Published = slices.Clone(summary.Cells), slices.Clone(summary.Published)
	for i, figure := range summary.Published {
		at := slices.IndexFunc(summary.Cells, func(c results.Cell) bool { return slices.Contains(figure.Cells, c.ID) })
		if at >= 0 {
			signature := summary.Cells[at].Metrics[figure.Metric].Signature
			summary.Published[i].Metric = metrics.CurrentName(figure.Metric, signature)
		}
	}
	var names []string
	for _, name := range summary.Metrics {
		for _, cell := range summary.Cells {
			if e, ok := cell.Metrics[name]; ok {
				names = lists.AppendNew(names, metrics.CurrentName(name, e.Signature))
			}
		}
	}
	summary.Metrics = names
	for i := range summary.Cells {
		cell, parts := &summary.Cells[i], map[string]map[string]metrics.Estimate{}
		for slice, estimates := range cell.Slices {
			parts[slice] = withCurrentNames(estimates)
		}
		cell.Metrics, cell.Slices = withCurrentNames(cell.Metrics), parts
	}
}

func withCurrentNames(estimates map[string]metrics.Estimate) map[string]metrics.Estimate {
	all := make(map[string]metrics.Estimate, len(estimates))
	for name, e := range estimates {
		all[metrics.CurrentName(name, e.Signature)] = e
	}
	return all
}
