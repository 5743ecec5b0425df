package bundle

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/history"
)

// A comparison finds the differences between a stored run and its replay.
type comparison struct {
	stored, replayed *storedRun
	exempt           fieldSet

	ids   map[string]string // the replay's id of each stored cell
	refit refit             // of the cell that is being compared
	lines []string
}

// A change is one record as stored and as replayed, with what differs.
type change struct {
	stored, replayed object
	differences      []difference
}

// compare returns a line for each place in which a replay departs from the stored run.
func compare(stored, replayed *storedRun, exempt fieldSet) ([]string, error) {
	c := &comparison{stored: stored, replayed: replayed, exempt: exempt, ids: map[string]string{}}
	storedSummary, storedCells, err := stored.plainSummary()
	if err != nil {
		return nil, err
	}
	replayedSummary, replayedCells, err := replayed.plainSummary()
	if err != nil {
		return nil, err
	}

	places := map[string]int{}
	for i, cell := range replayed.summary.Cells {
		places[cell.Name()] = i
	}
	var order []int
	for i, cell := range stored.summary.Cells {
		k, made := places[cell.Name()]
		if !made {
			c.addf("%s: the config does not make this cell, or makes it once only", cell.Name())
			continue
		}
		delete(places, cell.Name())
		order = append(order, k)
		again := replayed.summary.Cells[k]
		c.ids[cell.ID] = again.ID
		if err := c.compareCell(cell, again, storedCells[i], replayedCells[k]); err != nil {
			return nil, err
		}
	}
	for _, cell := range replayed.summary.Cells {
		if _, left := places[cell.Name()]; left {
			c.addf("%s: the run has this output too, and the stored results lack it", cell.Name())
		}
	}
	if !slices.IsSorted(order) {
		c.addf("the stored cells are not in the config's order")
	}

	for _, found := range c.differences(summaryRecord, storedSummary, replayedSummary) {
		c.addf("summary: %s", found)
	}
	err = c.comparePrepared()
	return c.lines, err
}

func (c *comparison) addf(format string, args ...any) {
	c.lines = append(c.lines, fmt.Sprintf(format, args...))
}

// differences compares two records of one kind.
func (c *comparison) differences(kind string, stored, replayed object) []difference {
	older := c.stored.isOlder()
	if older {
		useFormerNames(replayed)
	}
	return differences(field{kind}, stored, replayed, func(d difference) bool {
		return c.exempt.has(d.field) || c.refit.excuses(d) || excusedProbability(d) || older && c.excusedInFormat1(stored, d)
	})
}

func (c *comparison) compareCell(stored, replayed results.Cell, storedFields, replayedFields object) error {
	ignoreCausesInCell(storedFields)
	ignoreCausesInCell(replayedFields)
	if replayed.Incomplete != "" { // the replay lacks a reply, and cannot know why the run lacked it
		delete(storedFields, "incomplete")
		delete(replayedFields, "incomplete")
	}
	c.refit = refitOf(replayed)
	causes := fixFinder{cell: replayed}
	var ofFiles []string
	for _, file := range []struct {
		kind recordKind
		name string
	}{{items, history.ItemsFile}, {hits, history.TRECFile}} {
		line, err := c.compareRecords(file.kind, cellFile(stored, file.name), cellFile(replayed, file.name), causes.see)
		if err != nil {
			return err
		}
		if line != "" {
			ofFiles = append(ofFiles, line)
		}
	}

	found := c.differences(cellRecord, storedFields, replayedFields) // after the items, which show whether there was a refit
	causes.see(change{storedFields, replayedFields, found})
	var lines []string
	for _, d := range found {
		lines = append(lines, d.String())
	}
	if replayed.Incomplete != "" && len(lines) > 0 {
		lines[0] += " (" + replayed.Incomplete + ")"
	}
	lines = append(lines, ofFiles...)
	if c.stored.isOlder() {
		lines = append(lines, causes.found...)
	}
	for _, line := range lines {
		c.addf("%s: %s", stored.Name(), line)
	}
	return nil
}

func cellFile(cell results.Cell, name string) string {
	return path.Join(history.CellsFolder, cell.ID, name)
}

// comparePrepared compares the rows that steps dropped or changed. If the two runs list
// different numbers of prepared splits, comparing the summaries has reported that.
func (c *comparison) comparePrepared() error {
	stored, replayed := c.stored.summary.Prepared, c.replayed.summary.Prepared
	for i := range min(len(stored), len(replayed)) {
		if !fs.ValidPath(stored[i].File) || replayed[i].File == "" {
			continue
		}
		line, err := c.compareRecords(rows, stored[i].File, replayed[i].File, func(change) {})
		if err != nil {
			return err
		}
		if line != "" {
			c.addf("%s %s, prepared: %s", stored[i].Dataset, stored[i].Split, line)
		}
	}
	return nil
}

// plainSummary returns summary.json as plain JSON, with its cells taken out into a list.
func (s *storedRun) plainSummary() (summary object, cells []object, err error) {
	data, err := fs.ReadFile(s.folder, history.SummaryFile)
	if err == nil {
		err = json.Unmarshal(data, &summary)
	}
	if err != nil {
		return nil, nil, fault.Inputf("%s: %w", s.name, err)
	}
	list, _ := summary["cells"].([]any)
	delete(summary, "cells")
	for _, value := range list {
		cell, _ := value.(object)
		cells = append(cells, cell)
	}
	if len(cells) != len(s.summary.Cells) { // Go's decoder also takes "Cells" for "cells"
		return nil, nil, fault.Inputf("%s: %s does not list its cells as claimgrid does", s.name, history.SummaryFile)
	}
	return summary, cells, nil
}
