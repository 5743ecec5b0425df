package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// A Shard is one of Count shares of a grid's cells. The zero value is the whole grid.
type Shard struct {
	Index int // from 1
	Count int
}

// A deal gives each chosen job to one of some shards.
type deal struct {
	*Experiment
	count   int
	shardOf map[*job]int
}

// deal hands the jobs round in an order that no file has a part in. A system's
// jobs come together in it, so that each shard gets its part of a slow one.
func (e *Experiment) deal(count int) *deal {
	d := &deal{Experiment: e, count: count, shardOf: map[*job]int{}}
	jobs := e.chosenJobs()
	slices.SortFunc(jobs, func(a, b *job) int {
		return cmp.Or(cmp.Compare(a.system, b.system), cmp.Compare(a.cells[0].ID, b.cells[0].ID))
	})
	for i, j := range jobs {
		d.shardOf[j] = i%count + 1
	}
	return d
}

func (e *Experiment) chosenJobs() []*job {
	return slices.DeleteFunc(slices.Clone(e.jobs), func(j *job) bool { return !j.chosen })
}

// narrow leaves only some of the jobs chosen, until restore is called.
func (e *Experiment) narrow(keep func(*job) bool) (restore func()) {
	chosen := e.chosenJobs()
	for _, j := range chosen {
		j.chosen = keep(j)
	}
	return func() {
		for _, j := range chosen {
			j.chosen = true
		}
	}
}

// runShard runs one shard, within the limits that options give it.
func (d *deal) runShard(ctx context.Context, index int, options RunOptions) (*results.Summary, error) {
	r := d.newRun(options)
	r.shard = d.manifest(index)
	if err := checkShardFolder(options.Out, r.shard); err != nil {
		return nil, err
	}
	defer d.narrow(func(j *job) bool { return d.shardOf[j] == index })()
	return r.run(ctx)
}

// manifest returns what a shard's summary says of the grid, before it has run.
func (d *deal) manifest(index int) *results.Shard {
	shard := &results.Shard{Index: index, Count: d.count}
	var cells []results.Cell
	for _, j := range d.jobs {
		for _, cell := range j.cells {
			shard.Grid = append(shard.Grid, results.GridCell{ID: cell.ID, Name: cell.Name(), Inputs: cell.Inputs, Shard: d.shardOf[j]})
		}
		cells = append(cells, j.cells...)
	}
	shard.Published = d.published(cells)
	return shard
}

// callable returns every model that a job may call, or set off calls to.
func (e *Experiment) callable(j *job) []*settings.Spec {
	list := append(modelsOf(j.spec), e.preparationModels(j)...)
	for _, check := range e.checks {
		list = append(list, modelsOf(check)...)
	}
	return list
}

// weights returns, by shard, how many jobs may call a model that is not free.
func (d *deal) weights() map[int]float64 {
	weights := map[int]float64{}
	for j, shard := range d.shardOf {
		if slices.ContainsFunc(d.callable(j), func(m *settings.Spec) bool { return m.Float("input_price") > 0 || m.Float("output_price") > 0 }) {
			weights[shard]++
		}
	}
	return weights
}

// portion returns the part of a budget that goes to one of those who share it.
func portion(budget *float64, weights map[int]float64, own int) *float64 {
	if budget == nil {
		return nil
	} else if weights[own] == 0 {
		return new(0.0)
	}
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	return new(*budget * weights[own] / total)
}

// sharers returns a function that counts the shards that may call a model, of
// which at most parallel run at once.
func (d *deal) sharers(parallel int) func(*settings.Spec) int {
	service := func(m *settings.Spec) string { return fmt.Sprintf("%q %q", m.Type, m.Text("model")) }
	callers := map[string]map[int]bool{}
	for j, shard := range d.shardOf {
		for _, model := range d.callable(j) {
			if callers[service(model)] == nil {
				callers[service(model)] = map[int]bool{}
			}
			callers[service(model)][shard] = true
		}
	}
	return func(model *settings.Spec) int {
		return min(parallel, cmp.Or(len(callers[service(model)]), d.count)) // a fine-tuned model's name is not known ahead
	}
}

// checkShardFolder keeps a shard from displacing the results of another, or of a whole run.
func checkShardFolder(dir string, shard *results.Shard) error {
	earlier, err := results.ReadSummary(dir)
	switch {
	case err != nil:
		return nil // it has no results, or Claim will say what is wrong
	case earlier.Shard == nil:
		return fault.Inputf("%s holds a whole run: give each shard a folder of its own with --out", dir)
	case earlier.Shard.Index != shard.Index:
		return fault.Inputf("%s holds shard %d of %d: give each shard a folder of its own with --out", dir, earlier.Shard.Index, earlier.Shard.Count)
	}
	return nil
}

// completeManifest adds to a shard's manifest what its run has found out.
func completeManifest(shard *results.Shard, passes []*pass, warnings []string) {
	order := map[string][]string{}
	for _, p := range passes {
		for _, cell := range p.cells {
			for _, metric := range p.metrics {
				order[cell.ID] = append(order[cell.ID], metric.Name)
			}
		}
	}
	for i, cell := range shard.Grid {
		shard.Grid[i].Metrics = order[cell.ID]
	}
	shard.Warnings = slices.Clone(warnings)
}
