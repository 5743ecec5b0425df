// Package reports turns stored results into tables and plots.
//
// It reads a summary and the item records beside it, and calls no model. A table
// is a projection of cells onto rows and columns, and a plot is a chart of them;
// neither knows the format that it will be written in. The same results give
// the same bytes. Text from data, configs and models stays text in every format.
package reports

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// Options adjust what Draw does. The zero value draws as the config says.
type Options struct {
	// Choices holds values for folders.ReportKeys, which replace the config's.
	Choices map[string]any

	// Out is the folder to write to, in place of the results' own.
	Out string
}

// Draw writes the tables, plots and page of the results in dir, which may be DIR@N, then prints the
// scores and the published figures for a terminal. It removes the files that it
// wrote earlier and has no successor for, and never one of the user's.
func Draw(w io.Writer, dir string, summary *results.Summary, options Options) (warnings []string, err error) {
	v, err := chosenView(summary, options.Choices)
	if err != nil {
		return nil, err
	}
	// The files come first, since a closed pipe ends the process.
	paths, err := v.write(dir, options.Out)
	return v.warnings, errors.Join(err, v.print(w), printOthers(w, paths))
}

// printOthers names the tables that a terminal does not show.
func printOthers(w io.Writer, paths []string) (err error) {
	var names []string
	for _, path := range paths {
		if name := filepath.Base(path); filepath.Ext(name) == ".md" && name != "scores.md" && name != "published.md" {
			names = append(names, name)
		}
	}
	if names != nil {
		_, err = fmt.Fprintf(w, "More in %s/: %s.\n", folders.TablesFolder, strings.Join(names, ", "))
	}
	return err
}

// Write is the half of Draw that writes files. It returns their paths from the run's folder.
func Write(dir string, summary *results.Summary) ([]string, error) {
	return newView(summary).write(dir, "")
}

// Print is the half of Draw that prints. It reads no items, so it has no significance marks.
func Print(w io.Writer, summary *results.Summary) error { return newView(summary).print(w) }

func (v *view) print(w io.Writer) error {
	tables := []*table.Table{v.scoreTable(v.mainShape(), false)}
	if all := v.claims(); all != nil {
		shown := briefly(all)
		t := v.publishedTable(shown, all)
		if len(shown) < len(all) {
			t.Notes = append(t.Notes, fmt.Sprintf("These are %d of the %d figures in %s/published.md.", len(shown), len(all), folders.TablesFolder))
		}
		tables = append(tables, t)
	}
	return inTurn((*table.Table).Terminal, tables...)(w)
}

// write writes to out or, if that is empty, to the run's own folder.
func (v *view) write(dir, out string) ([]string, error) {
	files, err := v.files(dir)
	if err == nil && out == "" {
		out, err = folders.Home(dir)
	}
	if err != nil {
		return nil, err
	}
	warnings, err := store(out, files)
	v.warnings = append(v.warnings, warnings...)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = filepath.FromSlash(f.path)
	}
	return paths, nil
}

// files returns all that the results in dir call for.
func (v *view) files(dir string) ([]file, error) {
	v.test(dir)
	plots, err := v.plots(dir)
	if err != nil {
		return nil, err
	}
	confusions, err := v.confusions(dir)
	if err != nil {
		return nil, err
	}
	entities, err := v.census(dir)
	if err != nil {
		return nil, err
	}
	files := slices.Concat(v.tables(), readable("confusion", v.confusionTables(confusions)...), readable("entities", v.entityTable(entities)))
	plots = append(plots, plot{"confusion", v.confusionPlot(confusions)}, plot{"entity-shares", v.entityPlot(entities)})
	plots = slices.DeleteFunc(plots, func(p plot) bool { return p.drawing == nil })
	for _, p := range plots {
		stem := folders.PlotsFolder + "/" + p.name
		files = append(files, file{stem + ".svg", p.drawing.SVG}, file{stem + ".png", p.drawing.PNG}, file{stem + ".pdf", p.drawing.PDF})
	}
	return append(files, v.page(dir, v.summary, plots)...), nil
}

// tables returns those that need only the summary.
func (v *view) tables() []file {
	main, listing, splits := v.mainShape(), shape{rows: []string{bySystem}}, shape{columns: []string{bySplit}}
	scores := []*table.Table{v.scoreTable(main, false)}
	files := []file{tableFile("scores.csv", v.flatTable().CSV), tableFile("scores.tex", v.scoreTable(main, true).LaTeX)}
	if claims := v.claims(); claims != nil {
		published := v.publishedTable(claims, claims)
		scores = append(scores, published)
		files = append(files, tableFile("published.tex", published.LaTeX), tableFile("published.md", published.Markdown),
			tableFile("published.csv", v.publishedValues(claims).CSV))
		files = append(files, readable("differences", v.differenceTable(claims))...)
	}
	files = append(files, tableFile("scores.md", inTurn((*table.Table).Markdown, scores...)))
	if !v.complete(main, v.results()).listing() {
		files = append(files, readable("cells", v.scoreTable(listing, false))...)
	}
	if v.acrossSplits() {
		files = append(files, readable("splits", v.scoreTable(splits, false))...)
	}
	if len(v.averaged) > 0 {
		files = append(files, tableFile("languages.csv", v.meanTable().CSV))
	}
	if v.hasSeeds() {
		files = append(files, tableFile("seeds.csv", v.seedTable().CSV))
	}
	if v.hasEstimate(hasFolds) {
		files = append(append(files, readable("folds", v.foldTable())...), tableFile("folds.csv", v.foldValues().CSV))
	}
	return slices.Concat(files, readable("seen", v.sliceTable()), readable("counts", v.countTable()), readable("prepared", v.preparedTable()))
}

func tableFile(name string, write func(io.Writer) error) file {
	return file{folders.TablesFolder + "/" + name, write}
}

// readable returns the files of some tables for people, or none if there is no table.
func readable(name string, tables ...*table.Table) []file {
	if len(tables) == 0 || tables[0] == nil {
		return nil
	}
	return []file{tableFile(name+".md", inTurn((*table.Table).Markdown, tables...)), tableFile(name+".tex", inTurn((*table.Table).LaTeX, tables...))}
}

// inTurn writes tables in one format, with an empty line between them.
func inTurn(format func(*table.Table, io.Writer) error, tables ...*table.Table) func(io.Writer) error {
	return func(w io.Writer) error {
		for i, t := range tables {
			if _, err := io.WriteString(w, "\n"[:min(i, 1)]); err != nil {
				return err
			}
			if err := format(t, w); err != nil {
				return err
			}
		}
		return nil
	}
}
