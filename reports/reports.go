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

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/results"
)

// Print writes the table of scores for a terminal.
func Print(w io.Writer, summary *results.Summary) error {
	return newView(summary).scoreTable().Terminal(w)
}

// A file is one table or plot in one format.
type file struct {
	path  string // under the results folder, with slashes
	write func(io.Writer) error
}

// Write writes the tables and plots of the results in dir to its folders tables
// and plots, and returns their paths relative to dir.
func Write(dir string, summary *results.Summary) ([]string, error) {
	v := newView(summary)
	scores := v.scoreTable()
	files := []file{
		{"tables/scores.md", scores.Markdown},
		{"tables/scores.csv", v.flatTable().CSV},
		{"tables/scores.tex", scores.LaTeX},
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, filepath.FromSlash(f.path))
		if err := atomicfile.Write(filepath.Join(dir, f.path), f.write); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
