// Package reports turns stored results into tables, plots and a page.
//
// It reads a summary and the item records beside it, and calls no model. Package view groups
// the cells, compare tests them, and pivot gives each score a row and a column. This package
// makes the tables from those values, one kind in each file, and package table renders them.
//
// The same results give the same bytes. Text from data, configs and models stays text in every format.
package reports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/reports/pivot"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/reports/view"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/history"
	"github.com/claimgrid/claimgrid/results/names"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

// Options adjust a report. The zero value draws as the config says.
type Options struct {
	// Choices holds values for folders.ReportKeys, which replace the config's.
	Choices map[string]any

	// Out is the folder to write to, in place of the results' own.
	Out string

	// Registry defines the run's task, and its pooled metrics, which the significance
	// tests compute again from the predictions. Nil stands for components.Builtins.
	Registry *components.Registry
}

// Draw writes the tables, plots and page of the results in dir, which may be DIR@N. Then it
// prints the scores and the published figures for a terminal. It removes the files of an
// earlier report that this one does not have, but never a file that the user made or changed.
func Draw(w io.Writer, dir string, summary *results.Summary, options Options) (warnings []string, err error) {
	r, err := newReport(summary, options)
	if err != nil {
		return nil, err
	}
	return r.draw(w, dir, options.Out)
}

func (r *report) draw(w io.Writer, dir, out string) (warnings []string, err error) {
	// The files come first, since a closed pipe ends the process.
	files, err := r.write(dir, out)
	return r.Warnings, errors.Join(err, r.print(w), printOthers(w, files))
}

// Write is the half of Draw that writes files. It returns their paths from the folder that holds them.
func (o Options) Write(dir string, summary *results.Summary) ([]string, error) {
	r, err := newReport(summary, o)
	if err != nil {
		return nil, err
	}
	files, err := r.write(dir, o.Out)
	var paths []string
	for _, f := range files {
		paths = append(paths, filepath.FromSlash(f.path))
	}
	return paths, err
}

// Print is the half of Draw that prints. It reads no items, so it has no significance marks.
// It prints the scores by slice too, since there may be no folder to hold them.
func (o Options) Print(w io.Writer, summary *results.Summary) error {
	r, err := newReport(summary, o)
	if err != nil {
		return err
	}
	return r.print(w, sliceTables(r.View)...)
}

// A report is a view with what the registry and the significance tests add to it.
type report struct {
	*view.View
	task         tasks.Definition
	definitions  []metrics.Definition
	standIns     names.StandIns // for the print names that pdfLaTeX cannot set
	significance significance   // empty until the tests have been made
	survey       *compare.Survey

	joined []*compare.Run // the runs that the view joins, if it is of several
	apart  bool           // the files are not written to the folder of the results
}

var builtins = sync.OnceValue(components.Builtins)

func newReport(summary *results.Summary, options Options) (*report, error) {
	v, err := view.New(summary, options.Choices)
	if err != nil {
		return nil, err
	}
	registry := options.Registry
	if registry == nil {
		registry = builtins()
	}
	task, _ := registry.Task(summary.Task) // the results of a task that this program lacks are reported too
	return &report{View: v, task: task, definitions: registry.Metrics, standIns: v.Names.StandIns(v.Chosen, table.LaTeXCanSet)}, nil
}

// write writes the files to out or, if that is empty, to the run's own folder.
func (r *report) write(dir, out string) (files []file, err error) {
	reader := r.newItemReader(dir)
	var packing sync.WaitGroup
	defer packing.Wait()
	packing.Go(func() { _, _ = reader.inputs() }) // the page reports the error, after those of the cells
	tester := compare.NewTester(dir, r.Summary, reader.read, r.definitions)
	if err := r.test(tester); err != nil {
		return nil, err
	}
	r.survey, err = tester.Survey(context.Background(), r.Choices, r.joined...)
	if err != nil {
		return nil, err
	}
	if err := reader.readRest(); err != nil {
		return nil, err
	}
	r.apart = out != "" && !isHome(dir, out)
	if out == "" {
		out, err = folders.Home(dir)
		if err != nil {
			return nil, err
		}
	}
	files = r.files(reader)
	warnings, err := store(out, files)
	r.Warnings = append(r.Warnings, warnings...)
	if err != nil {
		return nil, err
	}
	return files, nil
}

// isHome reports whether out is the folder that folders.Home returns for a run. Unlike that, it never writes.
func isHome(name, out string) bool {
	home, number, numbered := history.Split(name)
	if numbered {
		home = history.Home(home, number)
	}
	return filepath.Clean(home) == filepath.Clean(out)
}

// print writes the main table, the published figures and any further tables for a terminal.
func (r *report) print(w io.Writer, further ...*table.Table) error {
	tables := []*table.Table{r.scoreTable(pivot.New(r.View, pivot.MainShape(r.View), false))}
	if figures := view.Figures(r.View); figures != nil {
		tables = append(tables, briefPublishedTable(r.View, figures))
	}
	return writeTables((*table.Table).Terminal, append(tables, further...)...)(w)
}

// printOthers names the tables that a terminal does not show.
func printOthers(w io.Writer, files []file) (err error) {
	var names []string
	for _, f := range files {
		if f.mentioned {
			names = append(names, filepath.Base(f.path))
		}
	}
	if names != nil {
		_, err = fmt.Fprintf(w, "More in %s/: %s.\n", folders.TablesFolder, strings.Join(names, ", "))
	}
	return err
}
