package experiments

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
)

// A phase is one step of a run on a cluster. Each begins when the one before has ended.
type phase string

const (
	preparing phase = "prepare" // one task makes the data and the indexes
	teaching  phase = "train"   // a task for each set of trained models
	scoring   phase = "cells"   // a task for each shard
	merging   phase = "merge"
)

// clusterFolder holds, in a results folder, all that the tasks need and leave.
const clusterFolder = "slurm"

// A campaign is a grid cut into tasks, which are numbered from 1 in each phase.
// What is finished stands in the results folder, since Slurm soon forgets it.
type campaign struct {
	*deal
	out      string
	grid     *results.Shard
	digest   string       // of all that shards must agree on
	lessonOf map[*job]int // the task that trains a job's models, if it has any
}

func (e *Experiment) newCampaign(out string) *campaign {
	jobs, most := e.chosenJobs(), e.slurm.Int("tasks")
	c := &campaign{deal: e.deal(min(len(jobs), most)), out: out, lessonOf: map[*job]int{}}
	c.grid = c.manifest(0)
	cells := map[string]string{}
	for _, cell := range c.grid.Grid {
		cells[cell.ID] = fmt.Sprint(cell.Inputs, " ", cell.Shard)
	}
	c.digest = hash(cells, c.count, e.name, e.report, asSet(c.grid.Published))[:12]

	lessons := map[string][]*job{}
	for _, j := range jobs {
		if key := e.lessonOf(j); key != "" {
			lessons[key] = append(lessons[key], j)
		}
	}
	for i, key := range slices.Sorted(maps.Keys(lessons)) {
		for _, j := range lessons[key] {
			c.lessonOf[j] = i%most + 1
		}
	}
	return c
}

// place returns where a task leaves its outcome: a shard's folder, or a groundwork's file.
func (c *campaign) place(p phase, task int) string {
	return filepath.Join(c.out, clusterFolder, c.digest, fmt.Sprint(p, "-", task))
}

func readGroundwork(path string) (done groundwork) {
	if text, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(text, &done) // what can't be read is not finished
	}
	return done
}

// finished reports whether running a cell again would ask for nothing.
func finished(cell results.Cell) bool {
	return cell.Incomplete == "" && cell.Statuses[string(models.Errored)] == 0
}

// A standing says how far each shard is.
type standing struct {
	whole  *part        // the results folder's own run, if it has one
	merged map[int]bool // that has all the shard's cells, finished
	stored map[int]bool // the shard's own folder has a summary
	ready  map[int]bool // and its cells are finished
}

func (c *campaign) standing() standing {
	s := standing{merged: map[int]bool{}, stored: map[int]bool{}, ready: map[int]bool{}}
	s.whole, _ = readPart(c.out)
	cells := map[int][]results.GridCell{}
	for _, cell := range c.grid.Grid {
		cells[cell.Shard] = append(cells[cell.Shard], cell)
	}
	for shard := 1; shard <= c.count; shard++ {
		if own, err := readPart(c.place(scoring, shard)); err == nil {
			s.stored[shard], s.ready[shard] = true, !slices.ContainsFunc(own.Cells, func(cell results.Cell) bool { return !finished(cell) })
			// Its preparation may have left a split empty.
			cells[shard] = slices.DeleteFunc(cells[shard], func(cell results.GridCell) bool { return !own.has(cell) })
		}
		s.merged[shard] = !slices.ContainsFunc(cells[shard], func(cell results.GridCell) bool {
			return !s.whole.has(cell) || !finished(s.whole.cells[cell.ID])
		})
	}
	return s
}

// unfinished returns the shards that are still to be run.
func (c *campaign) unfinished(s standing) (shards []int) {
	for shard := 1; shard <= c.count; shard++ {
		if !s.merged[shard] && !s.ready[shard] {
			shards = append(shards, shard)
		}
	}
	if shards == nil && !slices.Contains(slices.Collect(maps.Values(s.ready)), true) {
		return []int{1} // a merge takes the config from a shard
	}
	return shards
}

// over reports whether the results folder is as the merge would leave it.
func (c *campaign) over(s standing) bool {
	if s.whole == nil || slices.Contains(slices.Collect(maps.Values(s.merged)), false) {
		return false
	}
	var ids []string
	for _, cell := range c.grid.Grid {
		if s.whole.has(cell) {
			ids = append(ids, cell.ID)
		}
	}
	// The folder may also hold the cells and the published figures of other splits.
	own := slices.DeleteFunc(slices.Clone(s.whole.Cells), func(cell results.Cell) bool { return !slices.Contains(c.splits, cell.Split) })
	ofOtherSplit := func(figure results.Figure) bool { return !slices.Contains(c.splits, figure.Split) }
	wanted, stored := slices.DeleteFunc(c.published(own), ofOtherSplit), slices.DeleteFunc(slices.Clone(s.whole.Published), ofOtherSplit)
	return slices.EqualFunc(ids, own, func(id string, cell results.Cell) bool { return id == cell.ID }) &&
		slices.EqualFunc(wanted, stored, func(a, b results.Figure) bool { return hash(a) == hash(b) }) &&
		c.name == s.whole.Name && sameReport(c.report, s.whole.Report)
}

// groundworkFor returns the tasks of an early phase that some shards need and that are not finished.
func (c *campaign) groundworkFor(p phase, shards []int) []int {
	needed := map[int]bool{}
	for j, shard := range c.shardOf {
		if _, wanted := slices.BinarySearch(shards, shard); wanted && p == preparing {
			needed[1] = true
		} else if wanted && c.lessonOf[j] > 0 {
			needed[c.lessonOf[j]] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(needed)), func(task int) bool { return readGroundwork(c.place(p, task)).Finished })
}
