package reports

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/compare"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/names"
)

// DrawSeveral is Draw for the cells of several runs together, which are named as for
// results.Open. They have no folder in common, so without options.Out it only prints.
//
// A cell that the runs share is shown once. Systems of one name that differ get the axis
// "run". A dataset whose items differ between the runs is named with its run, so scores on
// different items are never compared.
func DrawSeveral(w io.Writer, dirs []string, options Options) (warnings []string, err error) {
	runs, err := readRuns(dirs)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "claimgrid-report-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	summary, err := join(runs, dir)
	if err != nil {
		return nil, err
	}
	r, err := newReport(summary, options)
	if err != nil {
		return nil, err
	}
	if options.Out != "" {
		r.joined, err = reopen(runs)
		if err != nil {
			return nil, err
		}
		return r.draw(w, dir, options.Out)
	}
	if err := r.test(compare.NewTester(dir, r.Summary, compare.ReaderOf(dir), r.definitions)); err != nil {
		return nil, err
	}
	return r.Warnings, r.print(w)
}

// A namedRun is one of several runs.
type namedRun struct {
	name string
	*results.Summary
	joinedIDs map[string]string // those of its cells in the joined summary
}

// reopen returns the runs as the command compare sees them, without the changes that joining made.
func reopen(runs []namedRun) (stored []*compare.Run, _ error) {
	for _, run := range runs {
		own, err := compare.Open(run.name)
		if err != nil {
			return nil, err
		}
		own.JoinedIDs = run.joinedIDs
		stored = append(stored, own)
	}
	return stored, nil
}

func readRuns(dirs []string) (runs []namedRun, err error) {
	for _, name := range dirs {
		summary, err := results.ReadSummary(name)
		if err != nil {
			return nil, err
		}
		summary.Names, err = names.Read(summary.Report)
		if err != nil {
			return nil, fault.Inputf("%s: report.names: %w", name, err)
		}
		delete(summary.Report, names.Key) // other names are no reason to give up a layout
		runs = append(runs, namedRun{name, summary, map[string]string{}})
		first := runs[0]
		if summary.Task != first.Task {
			return nil, fault.Inputf("%s is of the task %s, and %s of %s: report on them apart",
				first.name, first.Task, name, summary.Task)
		}
	}
	return runs, nil
}

// join returns one summary of the runs, and copies the items of its cells to dir.
func join(runs []namedRun, dir string) (*results.Summary, error) {
	stored := storedSplits(runs)
	nameLimitsApart(runs)
	if err := nameDatasetsApart(runs); err != nil {
		return nil, err
	}
	if err := joinDocuments(runs, stored, dir); err != nil {
		return nil, err
	}
	first, ambiguous := runs[0], ambiguousSystems(runs)
	joined := &results.Summary{
		Format: results.Format, Task: first.Task, Seed: first.Seed, Resamples: first.Resamples, Report: first.Report,
		Names: map[string]string{},
	}
	for _, run := range slices.Backward(runs) { // the first run that names a thing decides
		maps.Copy(joined.Names, run.Names)
	}
	var titles []string
	idOf := map[string]string{} // the id of each cell name in the joined summary
	taken := map[string]bool{}  // those ids
	for n, run := range runs {
		for _, cell := range run.Cells {
			id := cell.ID
			if ambiguous[cell.System] {
				cell.Axes = append(slices.Clip(cell.Axes), results.Axis{Key: compare.RunAxis, Value: run.name})
			}
			if idOf[cell.Name()] == "" {
				if taken[id] {
					cell.ID = fmt.Sprintf("%s-%d", id, n+1)
				}
				if err := folders.CopyCell(run.name, id, dir, cell.ID); err != nil {
					return nil, err
				}
				idOf[cell.Name()], taken[cell.ID] = cell.ID, true
				joined.Cells = append(joined.Cells, cell)
			}
			run.joinedIDs[id] = idOf[cell.Name()]
		}
		titles = lists.AppendNew(titles, run.Name)
		addRest(joined, run)
		if err := copyPrepared(run, dir); err != nil {
			return nil, err
		}
	}
	joined.Name = strings.Join(titles, ", ")
	return joined, nil
}

// addRest adds a run's metrics, warnings, models and figures to the joined summary, in which its cells have new ids.
func addRest(joined *results.Summary, run namedRun) {
	if !reflect.DeepEqual(joined.Report, run.Report) {
		joined.Report = nil // one config's layout may hide the cells of another
	}
	for _, metric := range run.Metrics {
		joined.Metrics = lists.AppendNew(joined.Metrics, metric)
	}
	for _, warning := range run.Warnings {
		joined.Warnings = append(joined.Warnings, run.name+": "+warning)
	}
	joined.Prepared = folders.MergePrepared(joined.Prepared, run.Prepared)
	for _, model := range run.Derived {
		model.Cells = renamed(model.Cells, run.joinedIDs)
		joined.Derived = append(joined.Derived, model)
	}
	// A figure is measured by the first run that has its cells.
	for _, f := range run.Published {
		f.Cells = renamed(f.Cells, run.joinedIDs)
		i := slices.IndexFunc(joined.Published, func(other results.Figure) bool {
			other.Cells = f.Cells
			return reflect.DeepEqual(other, f)
		})
		if i < 0 {
			joined.Published = append(joined.Published, f)
		} else if joined.Published[i].Cells == nil {
			joined.Published[i] = f
		}
	}
}

func renamed(ids []string, newIDs map[string]string) (list []string) {
	for _, id := range ids {
		list = append(list, cmp.Or(newIDs[id], id))
	}
	return list
}

// ambiguousSystems returns the systems that are not the same in all the runs that
// have them: a cell has other results, or a variant has other settings.
func ambiguousSystems(runs []namedRun) map[string]bool {
	ambiguous := map[string]bool{}
	byName, byLabel := map[string]*results.Cell{}, map[string]*results.Cell{}
	for _, run := range runs {
		seen := map[string]bool{} // within a run, settings may differ by dataset
		for i := range run.Cells {
			cell := &run.Cells[i]
			name, label := cell.Name(), cell.Label()
			namesake, variant := byName[name], byLabel[label]
			switch {
			case namesake != nil && !sameResults(*namesake, *cell):
				ambiguous[cell.System] = true
			case namesake == nil && variant != nil && !seen[label] && !reflect.DeepEqual(variant.Params, cell.Params):
				ambiguous[cell.System] = true
			}
			byName[name], byLabel[label], seen[label] = cell, cmp.Or(variant, cell), true
		}
	}
	return ambiguous
}

func sameResults(a, b results.Cell) bool {
	a.Inputs = b.Inputs // this hash also covers what does not show in the cell's results
	return reflect.DeepEqual(a, b)
}

// nameDatasetsApart adds the run's name to that of a dataset whose items or gold differ between the runs.
func nameDatasetsApart(runs []namedRun) error {
	type place struct{ dataset, split string }
	items, differs := map[place][sha256.Size]byte{}, map[string]bool{}
	for _, run := range runs {
		seen := map[place]bool{}
		for _, cell := range run.Cells {
			p := place{cell.Dataset, cell.Split}
			if seen[p] {
				continue
			}
			sum, err := digestItems(run.name, cell)
			if err != nil {
				return err
			}
			if other, found := items[p]; found && other != sum {
				differs[cmp.Or(cell.Family, cell.Dataset)] = true
			}
			items[p], seen[p] = sum, true
		}
	}
	for _, run := range runs {
		for i := range run.Cells {
			cell := &run.Cells[i]
			if differs[cmp.Or(cell.Family, cell.Dataset)] {
				run.extendDataset(cell, " in "+run.name)
			}
		}
	}
	return nil
}

// nameLimitsApart moves each run's limit into the names of its datasets, unless all have the same one.
// A table has one title, and a limit there would seem to hold for the uncut runs too.
func nameLimitsApart(runs []namedRun) {
	if !slices.ContainsFunc(runs, func(run namedRun) bool { return run.Limit != runs[0].Limit }) {
		return
	}
	for _, run := range runs {
		if run.Limit == 0 {
			continue
		}
		run.Published = nil // a run that was cut measures no figure
		for i := range run.Cells {
			run.extendDataset(&run.Cells[i], fmt.Sprintf(" (--limit %d)", run.Limit))
			run.Cells[i].Limit = 0
		}
	}
}

func (run namedRun) extendDataset(cell *results.Cell, suffix string) {
	names.Names(run.Names).ExtendDataset(cell.Dataset, suffix)
	cell.Dataset += suffix
	if cell.Family != "" {
		names.Names(run.Names).ExtendDataset(cell.Family, suffix)
		cell.Family += suffix
	}
}

// digestItems returns a digest of the ids and the gold of a cell's items, in whatever order they stand.
// It also tells whether duplicate documents count as one.
func digestItems(name string, cell results.Cell) ([sha256.Size]byte, error) {
	items, err := folders.ReadAnswers(name, cell.ID, false)
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, item := range folders.ByID(items) {
		err = cmp.Or(err, encoder.Encode([]any{item.ID, item.Gold, cell.MergedDuplicates}))
	}
	return [sha256.Size]byte(hash.Sum(nil)), err
}
