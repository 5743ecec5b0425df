// Package reports turns stored results into tables and plots.
//
// It reads a summary and the item records beside it, and computes no score. A
// table is a projection of cells onto columns, and a plot is a chart of them;
// neither knows the format that it will be written in. The same results give
// the same bytes. Text from data, configs and models stays text in every format.
package reports

import (
	"io"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/reports/internal/table"
	"github.com/claimgrid/claimgrid/results"
)

// Print writes the table of scores for a terminal.
func Print(w io.Writer, summary *results.Summary) error {
	v := newView(summary)
	return v.scoreTable(v.label).Terminal(w)
}

// A file is one table or plot in one format.
type file struct {
	path  string // under the results folder, with slashes
	write func(io.Writer) error
}

// readable returns the files of a table for people.
func readable(name string, t *table.Table) []file {
	return []file{{results.TablesFolder + "/" + name + ".md", t.Markdown}, {results.TablesFolder + "/" + name + ".tex", t.LaTeX}}
}

// tables returns the tables of scores that the results call for.
func (v *view) tables() []file {
	files := []file{
		{results.TablesFolder + "/scores.md", v.scoreTable(v.label).Markdown},
		{results.TablesFolder + "/scores.csv", v.flatTable().CSV},
		{results.TablesFolder + "/scores.tex", v.paperTable().LaTeX},
	}
	if t := v.splitTable(); t != nil {
		files = append(files, readable("splits", t)...)
	}
	if v.hasSeeds() {
		files = append(files, file{results.TablesFolder + "/seeds.csv", v.seedTable().CSV})
	}
	return files
}

// Write writes the tables and plots of the results in dir to its folders tables
// and plots, and returns their paths relative to dir. It removes those that it
// wrote there earlier and has no successor for.
func Write(dir string, summary *results.Summary) ([]string, error) {
	v := newView(summary)
	plots, err := v.plots(dir)
	if err != nil {
		return nil, err
	}
	files := v.tables()
	entities, err := v.census(dir)
	if err != nil {
		return nil, err
	} else if len(entities.panels) > 0 {
		files = append(files, readable("entities", v.entityTable(entities))...)
	}
	if d := v.entityPlot(entities); d != nil {
		plots = append(plots, plot{"entity-shares", d})
	}
	for _, p := range plots {
		stem := results.PlotsFolder + "/" + p.name
		files = append(files, file{stem + ".svg", p.drawing.SVG}, file{stem + ".png", p.drawing.PNG}, file{stem + ".pdf", p.drawing.PDF})
	}

	files = append(files, v.page(dir, summary, plots)...)

	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	names, paths := make([]string, len(files)), make([]string, len(files))
	for i, f := range files {
		names[i], paths[i] = f.path, filepath.FromSlash(f.path)
		writers.Go(func() error { return atomicfile.Write(filepath.Join(dir, paths[i]), f.write) })
	}
	if err := writers.Wait(); err != nil {
		return nil, err
	}
	return paths, removeStale(dir, names)
}
