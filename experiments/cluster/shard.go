// Package cluster runs one grid in many processes: as shards that Merge joins, or as jobs on Slurm.
//
// Given the same replies, either way stores what one local run would. The processes share a cache,
// whose locks let one of them make each index, request or training while the others wait. The
// budget and the rate limits are divided ahead of time, so they hold however the work is scheduled.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A Shard is one of Count shares of a grid's cells.
type Shard struct {
	Index int // from 1
	Count int
}

// RunShard runs one share of an experiment's chosen cells, for Merge to join.
// It gets its part of the budget and of each model's rate limits.
func RunShard(ctx context.Context, e *experiments.Experiment, shard Shard, options experiments.RunOptions) (*results.Summary, error) {
	if shard.Index < 1 || shard.Index > shard.Count {
		return nil, fault.Inputf("there is no shard %d of %d: they are numbered from 1", shard.Index, shard.Count)
	}
	a := assign(e, shard.Count)
	options.Budget, options.Share.Callers = portion(options.Budget, a.weights(), shard.Index), a.callers(shard.Count)
	return a.run(ctx, shard.Index, options)
}

// An assignment gives each chosen job to one of some shards.
type assignment struct {
	experiment *experiments.Experiment
	count      int
	shardOf    map[*grid.Job]int
}

// assign gives the jobs to the shards in turn, in an order that does not depend on the config's.
// A system's jobs come together in it, so that each shard gets its part of a slow system.
func assign(e *experiments.Experiment, count int) *assignment {
	a := &assignment{experiment: e, count: count, shardOf: map[*grid.Job]int{}}
	jobs := slices.SortedFunc(slices.Values(e.Grid.Chosen), func(a, b *grid.Job) int {
		return cmp.Or(cmp.Compare(a.System, b.System), cmp.Compare(a.Cells[0].ID, b.Cells[0].ID))
	})
	for i, job := range jobs {
		a.shardOf[job] = i%count + 1
	}
	return a
}

// run runs one shard, within the limits that options give it.
func (a *assignment) run(ctx context.Context, index int, options experiments.RunOptions) (*results.Summary, error) {
	if err := checkShardFolder(options.Out, index); err != nil {
		return nil, err
	}
	options.Share.Shard = a.describe(index)
	return a.experiment.Choose(func(job *grid.Job) bool { return a.shardOf[job] == index }).Run(ctx, options)
}

// describe returns what a shard's summary says of the whole grid.
func (a *assignment) describe(index int) *results.Shard {
	g := a.experiment.Grid
	shard := &results.Shard{Index: index, Count: a.count}
	var cells []results.Cell
	for _, job := range g.Jobs {
		for _, cell := range job.Cells {
			shard.Grid = append(shard.Grid, results.GridCell{ID: cell.ID, Name: cell.Name(), Inputs: cell.Inputs, Shard: a.shardOf[job]})
		}
		cells = append(cells, job.Cells...)
	}
	shard.Published = results.FiguresFor(g.Figures, cells)
	return shard
}

// weights returns, by shard, how many jobs may call a model that has a price.
func (a *assignment) weights() map[int]float64 {
	isPriced := func(model *settings.Spec) bool {
		return model.Float("input_price") > 0 || model.Float("output_price") > 0
	}
	weights := map[int]float64{}
	for job, shard := range a.shardOf {
		if slices.ContainsFunc(job.AllModels(), isPriced) {
			weights[shard]++
		}
	}
	return weights
}

// portion returns the part of a budget that goes to one of those who share it.
func portion(budget *float64, weights map[int]float64, own int) *float64 {
	if budget == nil {
		return nil
	}
	if weights[own] == 0 {
		return new(0.0)
	}
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	return new(*budget * weights[own] / total)
}

// callers returns a function that counts the shards which may be calling a model, if at most parallel run at once.
func (a *assignment) callers(parallel int) func(*settings.Spec) int {
	service := func(model *settings.Spec) string { return fmt.Sprintf("%q %q", model.Type, model.Text("model")) }
	shardsOf := map[string]map[int]bool{}
	for job, shard := range a.shardOf {
		for _, model := range job.AllModels() {
			if shardsOf[service(model)] == nil {
				shardsOf[service(model)] = map[int]bool{}
			}
			shardsOf[service(model)][shard] = true
		}
	}
	return func(model *settings.Spec) int {
		return min(parallel, cmp.Or(len(shardsOf[service(model)]), a.count)) // a fine-tuned model's name is not known ahead
	}
}

// checkShardFolder keeps a shard from displacing the results of another, or of a whole run.
func checkShardFolder(dir string, index int) error {
	const advice = "give each shard a folder of its own with --out"
	earlier, err := results.ReadSummary(dir)
	switch {
	case err != nil:
		return nil // it has no results, or the run will say what is wrong with it
	case earlier.Shard == nil:
		return fault.Inputf("%s holds a whole run: %s", dir, advice)
	case earlier.Shard.Index != index:
		return fault.Inputf("%s holds shard %d of %d: %s", dir, earlier.Shard.Index, earlier.Shard.Count, advice)
	}
	return nil
}
