package reports

import (
	"bytes"
	"io"

	"github.com/claimgrid/claimgrid/reports/internal/page"
	"github.com/claimgrid/claimgrid/results"
)

// page returns report.html.
func (v *view) page(dir string, summary *results.Summary, plots []plot) []file {
	return []file{{results.PageFile, func(w io.Writer) error {
		report := page.Report{Dir: dir, Summary: summary}
		for _, cell := range summary.Cells {
			report.Labels = append(report.Labels, v.label(cell))
		}
		for _, p := range plots {
			var svg bytes.Buffer
			if err := p.drawing.SVG(&svg); err != nil {
				return err
			}
			report.Plots = append(report.Plots, page.Plot{Name: p.name, Title: p.drawing.Title, SVG: svg.Bytes()})
		}
		return report.Write(w)
	}}}
}
