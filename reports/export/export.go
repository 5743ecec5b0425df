// Package export writes the stored items of runs as one flat table, for data frames.
//
// The items are read twice and never held: first to learn which columns they fill, then to write the rows.
// What is absent or unknown is null. The same runs give the same bytes.
package export

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/claimgrid/claimgrid/internal/atomicfile"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/filter"
)

// Written says what a file holds.
type Written struct {
	Cells, Rows int
	Warnings    []string
}

// A format is one kind of file.
type format struct {
	start func(out io.Writer, columns []column) rowWriter

	// isOwn reports whether a file is as Write left it, as far as that can be told.
	isOwn func(file *os.File, size int64) bool
}

// A rowWriter takes rows that have a value for each column. It does not keep them.
type rowWriter interface {
	write(row parquet.Row) error
	finish() error
}

// formats has each format by the ending of its files' names.
var formats = map[string]format{".parquet": {startParquet, isOwnParquet}, ".csv": {startCSV, isOwnCSV}}

// Write writes a row for each item of the cells that the terms choose. The ending of path
// chooses the format. The file appears whole or not at all, and replaces only an earlier export.
func Write(ctx context.Context, path string, runs []*compare.Run, only []string) (Written, error) {
	format, ok := formats[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return Written{}, fault.Inputf("--out: the name %s must end in .parquet or .csv, which chooses the format", path)
	}
	if err := checkTarget(path, format); err != nil {
		return Written{}, err
	}
	cells, warnings, err := chooseCells(runs, filter.Parse(only))
	if err != nil {
		return Written{}, err
	}
	columns, err := columnsOf(ctx, cells)
	if err != nil {
		return Written{}, err
	}
	written := Written{Cells: len(cells), Warnings: warnings}
	err = atomicfile.Write(path, func(out io.Writer) error {
		table := format.start(out, columns)
		for _, cell := range cells {
			if err := writeCell(ctx, table, columns, cell); err != nil {
				return err
			}
			written.Rows += cell.Items
		}
		return table.finish()
	})
	return written, err
}

// checkTarget lets an export replace nothing but an empty file or an earlier export.
func checkTarget(path string, format format) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil // creating the file will tell if it can't be done
	case !info.Mode().IsRegular():
		return fault.Inputf("--out: %s is not a regular file: choose another name", path)
	case info.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return fault.Inputf("--out: %w", err)
	}
	defer file.Close()
	if !format.isOwn(file, info.Size()) {
		return fault.Inputf("--out would overwrite %s, which export did not write, or not all of it: name another file, or remove this one", path)
	}
	return nil
}

// A storedCell is a cell with the run that holds its items.
type storedCell struct {
	*results.Cell
	run    string
	folder fs.FS
	order  []string // the run's metrics
}

// chooseCells returns the cells that a filter matches, in the order of the runs.
func chooseCells(runs []*compare.Run, only filter.Filter) (chosen []storedCell, warnings []string, err error) {
	var summaries []*results.Summary
	for _, run := range runs {
		summaries = append(summaries, new(*run.Summary))
	}
	warnings = view.RenameFormerMetrics(summaries...)
	var all []*results.Cell
	for i, summary := range summaries {
		name := runs[i].Dir
		folder, err := results.Open(name)
		if err != nil {
			return nil, nil, err
		}
		for k := range summary.Cells {
			cell := &summary.Cells[k]
			all = append(all, cell)
			if !only.Matches(cell) {
				continue
			}
			chosen = append(chosen, storedCell{cell, filepath.ToSlash(name), folder, summary.Metrics})
			if cell.Incomplete != "" {
				warnings = append(warnings, name+": "+cell.Name()+": "+cell.Incomplete)
			}
		}
	}
	if err := only.Check(all); err != nil {
		return nil, nil, fault.Inputf("--only: %w", err)
	}
	return chosen, warnings, nil
}

// eachItem gives visit the items of a cell, of which T has the parts that are wanted.
// It refuses a cell whose file has lost or gained lines.
func eachItem[T any](ctx context.Context, cell storedCell, visit func(*T) error) error {
	n := 0
	for item, err := range results.ItemsFS[T](cell.run, cell.folder, cell.ID) {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(&item); err != nil {
			return err
		}
		n++
	}
	if n != cell.Items {
		return fault.Inputf("%s: %s has %d stored items, but the summary counts %d: run it again", cell.run, cell.Name(), n, cell.Items)
	}
	return nil
}

func writeCell(ctx context.Context, table rowWriter, columns []column, cell storedCell) error {
	row := make(parquet.Row, len(columns))
	for i, c := range columns {
		if c.ofCell != nil {
			row[i] = c.ofCell(cell)
		}
	}
	return eachItem(ctx, cell, func(item *item) error {
		for i, c := range columns {
			if c.ofItem != nil {
				row[i] = c.ofItem(cell, item)
			}
		}
		return table.write(row)
	})
}
