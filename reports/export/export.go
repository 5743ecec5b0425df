// Package export writes the stored items of runs as one flat table, for data frames.
//
// The items are streamed and never held. What is absent or unknown is null. The same runs give the same bytes.
package export

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"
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

// A rowWriter takes rows that have a value for each column. The caller may use a row again, but not change the bytes of its texts.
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
	// The columns must be known before the first row. The first items nearly always show them all,
	// which saves reading every item twice.
	const firstItems = 200
	err = writeTable(ctx, path, format, cells, firstItems)
	if errors.Is(err, errNewColumn) {
		err = writeTable(ctx, path, format, cells, math.MaxInt)
	}
	written := Written{Cells: len(cells), Warnings: warnings}
	for _, cell := range cells {
		written.Rows += cell.Items
	}
	return written, err
}

var errNewColumn = errors.New("an item has a part that the table has no column for")

// writeTable writes the table with the columns that so many items of each cell call for. It gives up if a later item needs another.
func writeTable(ctx context.Context, path string, format format, cells []storedCell, surveyed int) error {
	found, err := surveyOf(ctx, cells, surveyed)
	if err != nil {
		return err
	}
	columns := columnsOf(cells, found)
	return atomicfile.Write(path, func(out io.Writer) error {
		table := format.start(out, columns)
		for _, cell := range cells {
			if err := writeCell(ctx, table, columns, cell, found); err != nil {
				return err
			}
		}
		return table.finish()
	})
}

func writeCell(ctx context.Context, table rowWriter, columns []column, cell storedCell, found *survey) error {
	row := make(parquet.Row, len(columns))
	for i, c := range columns {
		if c.ofCell != nil {
			row[i] = c.ofCell(cell)
		}
	}
	n := 0
	for item, err := range readAhead(cell.items(ctx)) {
		if err != nil {
			return err
		}
		if found.add(item) {
			return errNewColumn
		}
		for i, c := range columns {
			if c.ofItem != nil {
				row[i] = c.ofItem(cell, item)
			}
		}
		if err := table.write(row); err != nil {
			return err
		}
		n++
	}
	if n != cell.Items {
		return fault.Inputf("%s: %s has %d stored items, but the summary counts %d: run it again", cell.run, cell.Name(), n, cell.Items)
	}
	return nil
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
		return fault.Inputf("--out would overwrite %s, which export did not write, or not all of it: "+
			"name another file, or remove this one", path)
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

// items yields a cell's items until ctx is cancelled.
func (c storedCell) items(ctx context.Context) iter.Seq2[*item, error] {
	return func(yield func(*item, error) bool) {
		for item, err := range results.ItemsFS[item](c.run, c.folder, c.ID) {
			if !yield(&item, cmp.Or(err, ctx.Err())) {
				return
			}
		}
	}
}
