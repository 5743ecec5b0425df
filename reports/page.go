package reports

import (
	"bytes"
	"io"

	"github.com/claimgrid/claimgrid/reports/page"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// page returns report.html. It shows all the cells, whichever the tables show.
func (v *view) page(dir string, summary *results.Summary, plots []plot) []file {
	return []file{{folders.PageFile, func(w io.Writer) error {
		unfiltered := *summary
		unfiltered.Report = nil
		all, report := newView(&unfiltered), page.Report{Dir: dir, Summary: summary}
		for _, cell := range summary.Cells {
			report.Labels = append(report.Labels, all.label(cell))
		}
		claims := all.claims()
		for _, c := range claims {
			report.Figures = append(report.Figures, page.Figure{Figure: c.Figure, Measured: c.estimate(), Mark: c.mark(), Standing: string(c.standing)})
		}
		report.FigureNotes = all.publishedNotes(claims, claims)
		report.Cautions = blindNotes(all.cells, all.metrics...)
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
