package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
)

// A Format1Run is a run of a folder that has no history.
//
// Such a folder has one run at its top. Its superseded/ has the last summary that was
// displaced, and the last displaced version of each cell, whichever run that came from.
type Format1Run struct {
	Run
	Sources map[string]string // where each file lies, by its path in the run
	Summary []byte            // set if the summary had to be made or mended, and is not in Sources
	Home    string            // the folder of its tables and plots, or ""
}

// An oldSummary is a summary, as far as finding its files needs it.
type oldSummary struct {
	Name       string
	Provenance struct {
		Finished string
		Files    []struct{ Name, SHA256 string }
	}
	Prepared []struct{ File string }
	Warnings []string
	Cells    []oldCell

	fields map[string]any // all but the cells
	path   string
}

type oldCell struct {
	ID, Inputs, Dataset, Split, System, Output string
	Axes, Params                               json.RawMessage
	Limit                                      int
	Metrics                                    map[string]struct{}

	text json.RawMessage // all of it, without white space
}

func (c *oldCell) UnmarshalJSON(data []byte) error {
	type plain oldCell
	var text bytes.Buffer
	if err := json.Compact(&text, data); err != nil {
		return err
	}
	c.text = text.Bytes()
	return json.Unmarshal(c.text, (*plain)(c))
}

// Format1Runs returns the runs of a folder that has no history, oldest first: the
// displaced cells that no summary lists, the displaced summary, and the run at the top.
func Format1Runs(dir string) ([]*Format1Run, error) {
	superseded := filepath.Join(dir, SupersededFolder)
	top, topErr := readOldSummary(dir)
	displaced, err := readOldSummary(superseded)
	if err := cmp.Or(topErr, err); err != nil {
		return nil, err
	}
	var runs []*Format1Run
	unlisted := readOldCells(superseded)
	if displaced != nil {
		runs = append(runs, displacedRun(dir, displaced, top, unlisted))
	}
	runs = append(unlistedRuns(superseded, unlisted, cmp.Or(displaced, top, new(oldSummary))), runs...)
	if top != nil {
		run := top.newRun(dir)
		run.add(dir, ConfigFile)
		for _, cell := range top.Cells {
			run.addCell(dir, cell.ID)
		}
		runs = append(runs, run)
	}
	for i, run := range runs {
		run.Number = i + 1
	}
	return runs, nil
}

// readOldSummary returns nil for a folder that has none, or a damaged one.
func readOldSummary(folder string) (*oldSummary, error) {
	s := &oldSummary{path: filepath.Join(folder, SummaryFile)}
	data, err := os.ReadFile(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input(err)
	}
	var fields map[string]json.RawMessage
	whole := json.Unmarshal(data, s) == nil && json.Unmarshal(data, &fields) == nil
	if !whole {
		return nil, nil
	}
	delete(fields, "cells")
	s.fields = map[string]any{}
	for name, value := range fields {
		s.fields[name] = value
	}
	return s, nil
}

// readOldCells returns the cells in a folder by their ids.
func readOldCells(folder string) map[string]oldCell {
	cells := map[string]oldCell{}
	entries, _ := os.ReadDir(filepath.Join(folder, CellsFolder))
	for _, entry := range entries {
		if cell := readOldCell(folder, entry.Name()); cell.ID == entry.Name() {
			cells[cell.ID] = cell
		}
	}
	return cells
}

func readOldCell(folder, id string) (cell oldCell) {
	_ = readJSON(filepath.Join(folder, CellsFolder, id, CellFile), &cell) // one that cannot be read has no id
	return cell
}

// newRun returns the summary's run, with its prompts and prepared rows from the folders that have them.
func (s *oldSummary) newRun(home string, others ...string) *Format1Run {
	run := &Format1Run{Sources: map[string]string{}, Home: home}
	run.Name, run.Date = s.Name, cmp.Or(s.Provenance.Finished, dateOf(s.path))
	run.add(home, SummaryFile)
	for _, folder := range append(others, home) {
		for _, file := range s.Provenance.Files {
			run.add(folder, PromptsFolder+"/"+file.SHA256+".tmpl")
		}
		for _, split := range s.Prepared {
			run.add(folder, split.File)
		}
	}
	return run
}

// displacedRun returns the run of superseded/summary.json, and takes its cells out of
// those of superseded/. A cell that no later run changed is still at the top.
func displacedRun(dir string, s, top *oldSummary, superseded map[string]oldCell) *Format1Run {
	run := s.newRun(filepath.Dir(s.path), dir)
	var found []oldCell
	for _, cell := range s.Cells {
		if bytes.Equal(superseded[cell.ID].text, cell.text) {
			run.addCell(run.Home, cell.ID)
			delete(superseded, cell.ID)
		} else if bytes.Equal(readOldCell(dir, cell.ID).text, cell.text) {
			run.addCell(dir, cell.ID)
		} else {
			continue
		}
		found = append(found, cell)
	}
	if lost := len(s.Cells) - len(found); lost > 0 {
		fields := maps.Clone(s.fields)
		warning := fmt.Sprintf("format 1 did not keep the items of %d of this run's cells, so they are left out", lost)
		fields["warnings"] = append(s.Warnings, warning)
		run.setSummary(fields, found)
	}
	if top == nil || s.fitsConfigOf(top) { // a later run that finished overwrote the config
		run.add(dir, ConfigFile)
	} else {
		run.Note = "from superseded/, which kept no config"
	}
	return run
}

// fitsConfigOf reports whether a later run has every system of this one, with the same
// settings and files. A system that it ran on the same items must have the same inputs.
func (s *oldSummary) fitsConfigOf(later *oldSummary) bool {
	checksums := map[string]string{}
	for _, file := range later.Provenance.Files {
		checksums[file.Name] = file.SHA256
	}
	for _, file := range s.Provenance.Files {
		if checksum, shared := checksums[file.Name]; shared && checksum != file.SHA256 {
			return false
		}
	}
	systems, inputs := map[string]bool{}, map[string]string{}
	for _, cell := range later.Cells {
		systems[cell.system()], inputs[cell.ID] = true, cell.Inputs
	}
	return s.Name == later.Name && !slices.ContainsFunc(s.Cells, func(cell oldCell) bool {
		return !systems[cell.system()] || inputs[cell.ID] != "" && inputs[cell.ID] != cell.Inputs
	})
}

// system names a cell by all but its split and its limit.
func (c oldCell) system() string {
	return fmt.Sprintf("%q", []string{c.Dataset, c.System, c.Output, string(c.Axes), string(c.Params)})
}

// unlistedRuns makes runs of the cells whose summaries are gone: as few as will keep
// apart the cells of one name, and those cut to different limits.
func unlistedRuns(superseded string, cells map[string]oldCell, nearest *oldSummary) (runs []*Format1Run) {
	type group struct{ limit, namesakes int }
	groups, seen := map[group][]oldCell{}, map[string]int{}
	var order []group
	for _, id := range slices.Sorted(maps.Keys(cells)) {
		c := cells[id]
		name := fmt.Sprintf("%d %q", c.Limit, []string{c.Dataset, c.Split, c.System, c.Output, string(c.Axes)})
		g := group{c.Limit, seen[name]}
		seen[name]++
		groups[g], order = append(groups[g], c), lists.AppendNew(order, g)
	}
	slices.SortStableFunc(order, func(a, b group) int { return cmp.Compare(a.limit, b.limit) })
	for _, g := range order {
		run := &Format1Run{Sources: map[string]string{}}
		run.Name, run.Note = nearest.Name, "cells from superseded/, whose summary and config were not kept"
		run.Date = dateOf(filepath.Join(superseded, CellsFolder, groups[g][0].ID, CellFile))
		for _, cell := range groups[g] {
			run.addCell(superseded, cell.ID)
		}
		fields := map[string]any{"format": 1, "limit": g.limit, "metrics": metricsOf(groups[g], nearest)}
		for _, name := range []string{"name", "task", "seed", "resamples"} {
			fields[name] = nearest.fields[name]
		}
		run.setSummary(fields, groups[g])
		runs = append(runs, run)
	}
	return runs
}

// metricsOf returns the cells' metrics, in the order that a summary has them in.
func metricsOf(cells []oldCell, order *oldSummary) []string {
	all := map[string]struct{}{}
	for _, cell := range cells {
		maps.Copy(all, cell.Metrics)
	}
	var ordered []string
	text, _ := order.fields["metrics"].(json.RawMessage)
	_ = json.Unmarshal(text, &ordered) // without it, they go by the alphabet
	names := []string{}
	for _, name := range append(ordered, slices.Sorted(maps.Keys(all))...) {
		if _, scored := all[name]; scored {
			names = lists.AppendNew(names, name)
		}
	}
	return names
}

func (r *Format1Run) setSummary(fields map[string]any, cells []oldCell) {
	texts := make([]json.RawMessage, len(cells))
	for i, cell := range cells {
		texts[i] = cell.text
	}
	fields["cells"] = texts
	r.Summary, _ = json.MarshalIndent(fields, "", " ") // it was all read from JSON
	delete(r.Sources, SummaryFile)
}

// add gives the run a file of a folder, if that has it.
func (r *Format1Run) add(folder, name string) {
	source := filepath.Join(folder, filepath.FromSlash(name))
	info, err := os.Stat(source)
	if err == nil && info.Mode().IsRegular() && IsPath(name) {
		r.Sources[name] = source
	}
}

func (r *Format1Run) addCell(folder, id string) {
	for _, name := range CellFiles() {
		r.add(folder, path.Join(CellsFolder, id, name))
	}
}

func dateOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return info.ModTime().UTC().Format(time.RFC3339)
}
