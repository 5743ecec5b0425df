package reports

import "github.com/claimgrid/claimgrid/results"

// page returns report.html.
func (v *view) page(string, *results.Summary, []plot) []file { return nil }
