package experiments

import (
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// addsToEarlier reports whether the run keeps the other cells that its results folder has. A shard
// holds only its share, and a run that is repeated for comparison only what it computed.
func (r *run) addsToEarlier() bool {
	repeat := r.Experiment.options.Repeat
	return r.shard == nil && !r.alone && (repeat == nil || repeat.Further)
}

// widened returns the experiment with every cell that its config gives the splits of an earlier run, too.
func (e *Experiment) widened(earlier *results.Summary) *Experiment {
	if earlier == nil {
		return e
	}
	splits := slices.Clone(e.splits)
	for _, name := range splitsOf(earlier.Cells) {
		if slices.ContainsFunc(e.datasets, func(d *dataset) bool { return d.evaluate && d.split(name) != nil }) {
			splits = withSplit(splits, name)
		}
	}
	if len(splits) == len(e.splits) && e.options.Repeat == nil { // a repeated one has only some of its cells
		return e
	}
	wide := *e
	wide.splits, wide.jobs, wide.figures, wide.warnings = splits, nil, nil, nil
	if wide.layOutJobs() != nil || wide.readPublished() != nil {
		return e // the config cannot give those cells, so they are another config's
	}
	return &wide
}

func splitsOf(cells []results.Cell) (splits []string) {
	for _, cell := range cells {
		splits = lists.AppendNew(splits, cell.Split)
	}
	return splits
}

// withSplit adds a split to a list that lacks it: train before dev, dev before test, and any other last.
func withSplit(splits []string, name string) []string {
	if slices.Contains(splits, name) {
		return splits
	}
	rank := slices.Index(standardSplits(), name)
	at := slices.IndexFunc(splits, func(other string) bool { return slices.Index(standardSplits(), other) > rank })
	if rank < 0 || at < 0 {
		at = len(splits)
	}
	return slices.Insert(splits, at, name)
}

// summarize lists the cells of this run, and those of other splits or outside its
// filter that an earlier run made from the same inputs, as one run of them all would.
func (r *run) summarize(passes []*pass, earlier *results.Summary) (*results.Summary, folders.Recipe) {
	summary := &results.Summary{
		Format: results.Format, Name: r.name, Task: string(r.task), Report: r.Experiment.report,
		Seed: r.seed, Resamples: r.resamples, Limit: r.Experiment.options.Limit, Warnings: r.warnings,
	}
	grid := r.widened(earlier)
	var listed []*job
	for _, j := range grid.jobs {
		before := len(summary.Cells)
		for _, planned := range j.cells {
			cell, found := r.cells[planned.ID]
			if !found && r.addsToEarlier() {
				cell, found = r.folder.Stored(planned.ID)
				found = found && cell.Inputs == planned.Inputs
			}
			if found {
				summary.Cells = append(summary.Cells, cell)
			}
		}
		if len(summary.Cells) > before {
			listed = append(listed, j)
		}
	}
	summary.Published, summary.Metrics = grid.published(summary.Cells), metricOrder(summary.Cells, passes, earlier)

	var recipe folders.Recipe
	summary.Provenance, recipe = r.provenance(listed, r.options.Cache)
	for _, name := range splitsOf(summary.Cells) {
		summary.Provenance.Splits = withSplit(summary.Provenance.Splits, name)
	}
	recipe.Note = r.options.Note
	return summary, recipe
}

// metricOrder returns the cells' metrics, each cell's in the order that its own run gave them.
func metricOrder(cells []results.Cell, passes []*pass, earlier *results.Summary) []string {
	passOf := map[string]*pass{}
	for _, p := range passes {
		for _, cell := range p.cells {
			passOf[cell.ID] = p
		}
	}
	names := []string{}
	for _, cell := range cells {
		if p := passOf[cell.ID]; p != nil {
			for _, metric := range p.metrics {
				names = lists.AppendNew(names, metric.Name)
			}
		} else if earlier != nil {
			for _, name := range earlier.Metrics {
				if _, scored := cell.Metrics[name]; scored {
					names = lists.AppendNew(names, name)
				}
			}
		}
	}
	for _, cell := range cells {
		for _, name := range slices.Sorted(maps.Keys(cell.Metrics)) {
			names = lists.AppendNew(names, name)
		}
	}
	return names
}
