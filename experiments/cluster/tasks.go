package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
)

// A phase is one step of a run on Slurm. Each begins when the one before has ended.
type phase string

const (
	preparePhase phase = "prepare" // one task, if a dataset's steps call a model or a program
	trainPhase   phase = "train"   // a task for each set of trained models
	cellsPhase   phase = "cells"   // a task for each shard
	mergePhase   phase = "merge"
)

// slurmFolder holds, in a results folder, all that the tasks need and leave.
const slurmFolder = "slurm"

// A taskList is a grid cut into Slurm tasks, which are numbered from 1 in each phase.
// The results folder shows which of them are finished, since Slurm soon forgets that.
type taskList struct {
	grid   *grid.Grid
	shards *assignment
	out    string

	cells      []results.GridCell
	digest     string            // of all that the shards must agree on
	trainerOf  map[*grid.Job]int // the task that trains a job's models, if it has any
	trainTasks int
}

func newTaskList(e *experiments.Experiment, out string) *taskList {
	g := e.Grid
	most := g.Slurm.Int("tasks")
	t := &taskList{grid: g, shards: assign(e, min(len(g.Chosen), most)), out: out, trainerOf: map[*grid.Job]int{}}
	whole := t.shards.describe(0)
	t.cells = whole.Grid
	inputs := map[string]string{}
	for _, cell := range t.cells {
		inputs[cell.ID] = fmt.Sprint(cell.Inputs, " ", cell.Shard)
	}
	t.digest = digest.Of(inputs, t.shards.count, g.Name, g.Report, asSet(whole.Published))[:12]

	byTraining := map[string][]*grid.Job{}
	for _, job := range g.Chosen {
		if key := trainingKey(job); key != "" {
			byTraining[key] = append(byTraining[key], job)
		}
	}
	for i, key := range slices.Sorted(maps.Keys(byTraining)) {
		for _, job := range byTraining[key] {
			t.trainerOf[job] = i%most + 1
		}
	}
	t.trainTasks = min(len(byTraining), most)
	return t
}

// trainingKey is the same for jobs that rest on the same trained models, and "" for a job that rests on none.
func trainingKey(job *grid.Job) string {
	var parts []string
	for _, model := range job.ItemModels() {
		if training.IsDerived(model) {
			parts = append(parts, model.Digest())
		}
	}
	if parts == nil {
		return ""
	}
	for _, split := range job.NamedSplits {
		parts = append(parts, grid.SplitDigest(split))
	}
	return digest.Of(parts)
}

// parallel returns the most tasks that run at once.
func (t *taskList) parallel() int { return cmp.Or(t.grid.Slurm.Int("parallel"), math.MaxInt) }

// outputOf returns where a task leaves what it made: the folder of a shard, or the file of a sharedWork.
func (t *taskList) outputOf(p phase, task int) string {
	return filepath.Join(t.out, slurmFolder, t.digest, fmt.Sprint(p, "-", task))
}

// sharedTaskOf returns the task that does a job's work in one of the phases before the cells, or 0 if there is no such work.
func (t *taskList) sharedTaskOf(p phase, job *grid.Job) int {
	if p == trainPhase {
		return t.trainerOf[job]
	}
	if grid.StepsMakeCalls(job.AllSplits()...) {
		return 1
	}
	return 0
}

// A sharedWork is what came of a task that prepared or trained.
type sharedWork struct {
	Finished bool               `json:"finished"` // every call had a reply
	Models   []results.ModelUse `json:"models"`
}

func (t *taskList) readSharedWork(p phase, task int) (work sharedWork) {
	if text, err := os.ReadFile(t.outputOf(p, task)); err == nil {
		_ = json.Unmarshal(text, &work) // what can't be read is not finished
	}
	return work
}

// unfinishedSharedTasks returns the tasks of a phase before the cells that some shards need, and that are not finished.
func (t *taskList) unfinishedSharedTasks(p phase, shards []int) []int {
	needed := map[int]bool{}
	for job, shard := range t.shards.shardOf {
		_, wanted := slices.BinarySearch(shards, shard)
		if task := t.sharedTaskOf(p, job); wanted && task > 0 {
			needed[task] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(needed)), func(task int) bool { return t.readSharedWork(p, task).Finished })
}

// isUnfinished reports whether running a cell again would ask a model for anything.
func isUnfinished(cell results.Cell) bool {
	return cell.Incomplete != "" || cell.Statuses[string(models.Errored)] > 0
}

// A progress says how far each shard is.
type progress struct {
	whole  *storedRun   // the results folder's own run, if it has one
	merged map[int]bool // that run has all the shard's cells, finished
	ready  map[int]bool // the shard's own folder has them, finished
}

func (t *taskList) progress() progress {
	p := progress{merged: map[int]bool{}, ready: map[int]bool{}}
	p.whole, _ = readRun(t.out) // there is none before the first merge
	cells := map[int][]results.GridCell{}
	for _, cell := range t.cells {
		cells[cell.Shard] = append(cells[cell.Shard], cell)
	}
	for shard := 1; shard <= t.shards.count; shard++ {
		if own, err := readRun(t.outputOf(cellsPhase, shard)); err == nil {
			p.ready[shard] = !slices.ContainsFunc(own.Cells, isUnfinished)
			// A cell that the shard lacks is of a split whose steps left no rows.
			cells[shard] = slices.DeleteFunc(cells[shard], func(cell results.GridCell) bool { return !own.has(cell) })
		}
		p.merged[shard] = !slices.ContainsFunc(cells[shard], func(cell results.GridCell) bool {
			return !p.whole.has(cell) || isUnfinished(p.whole.cells[cell.ID])
		})
	}
	return p
}

// shardsToRun returns the shards that are still to be run, in order.
func (p progress) shardsToRun() []int {
	var shards []int
	anyReady := false
	for _, shard := range slices.Sorted(maps.Keys(p.merged)) {
		anyReady = anyReady || p.ready[shard]
		if !p.merged[shard] && !p.ready[shard] {
			shards = append(shards, shard)
		}
	}
	if shards == nil && !anyReady {
		return []int{1} // a merge needs one shard, from which it takes the config
	}
	return shards
}

// isMerged reports whether the results folder is as the merge would leave it.
func (t *taskList) isMerged(p progress) bool {
	if p.whole == nil || slices.Contains(slices.Collect(maps.Values(p.merged)), false) {
		return false
	}
	var ids []string
	for _, cell := range t.cells {
		if p.whole.has(cell) {
			ids = append(ids, cell.ID)
		}
	}
	// The folder may also hold the cells and the published figures of other splits.
	g := t.grid
	own := slices.DeleteFunc(slices.Clone(p.whole.Cells), func(cell results.Cell) bool { return !slices.Contains(g.Splits, cell.Split) })
	ofOtherSplit := func(figure results.Figure) bool { return !slices.Contains(g.Splits, figure.Split) }
	wanted := slices.DeleteFunc(results.FiguresFor(g.Figures, own), ofOtherSplit)
	stored := slices.DeleteFunc(slices.Clone(p.whole.Published), ofOtherSplit)
	return slices.EqualFunc(ids, own, func(id string, cell results.Cell) bool { return id == cell.ID }) &&
		slices.EqualFunc(wanted, stored, func(a, b results.Figure) bool { return digest.Of(a) == digest.Of(b) }) &&
		g.Name == p.whole.Name && sameReport(g.Report, p.whole.Report)
}
