package experiments

import (
	"context"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// summarize returns the summary of a run whose session is closed. It also lists the cells that an earlier
// run in the folder made from the same inputs, as one run of them all would have listed them.
func summarize(ctx context.Context, r *run, session *Session) (*results.Summary, folders.Recipe, error) {
	g, w := r.grid, session.workspace
	sharedWarnings := w.shared.Warnings
	for _, work := range unchangedWork(r, session) {
		r.uses.addCached(work.Uses)
		sharedWarnings = lists.AppendNew(sharedWarnings, work.Warnings...)
	}
	summary := &results.Summary{
		Format: results.Format, Name: g.Name, Task: string(g.Task.Task), Report: g.Report,
		Seed: g.Seed, Resamples: g.Resamples, Limit: g.Limit, Models: r.uses.total(w), Derived: r.derived,
		Recomputed: map[string]int{},
	}
	systems := session.withCells()
	for _, s := range systems {
		if s.unchanged != nil {
			summary.Unchanged += len(s.Job.Cells)
		} else if s.whyAgain != "" {
			summary.Recomputed[s.whyAgain] += len(s.Job.Cells)
		}
	}
	summary.Warn(session.warnings(true)...)
	summary.Warn(results.WarningsOf(results.ModelWarning, slices.Sorted(slices.Values(sharedWarnings))...)...)

	earlier, keepsCells := earlierRun(r, summary.Models)
	wide := g
	if len(earlier.Cells) > 0 {
		wide = g.Widen(results.SplitsOf(earlier.Cells))
	}
	var listed []*grid.Job
	stale := r.options.changes.withOtherWeights(ctx, wide.Jobs, r.cells)
	for _, job := range wide.Jobs {
		if found := finishedCells(r, job, keepsCells && !stale[job.Cells[0].ID]); found != nil {
			summary.Cells, listed = append(summary.Cells, found...), append(listed, job)
		}
	}
	ownMetrics := metricNames(systems)
	summary.Metrics = lists.InOrderOf(g.MetricOrder(), metricOrder(summary.Cells, ownMetrics, earlier.Metrics))
	summary.Published = results.FiguresFor(wide.Figures, summary.Cells)
	if repeat := g.Options.Repeat; repeat != nil {
		addEarlierModels(summary, repeat.Summary.Derived, r.cells)
	}
	addEarlierModels(summary, earlier.Derived, r.cells)
	if shard := r.options.Share.Shard; shard != nil {
		summary.Shard = completedShard(*shard, ownMetrics, summary.Warnings)
		summary.Shard.MetricOrder = g.MetricOrder()
	}

	recipe, files := g.Recipe(listed)
	recipe.Note, recipe.Places.Cache = r.options.Note, paths.Absolute(r.options.Cache)
	summary.Provenance = &results.Provenance{Version: Version(), Splits: slices.Clone(g.Splits), Only: g.Options.Only, Files: files}
	for _, name := range results.SplitsOf(summary.Cells) {
		summary.Provenance.Splits = splits.Insert(summary.Provenance.Splits, name)
	}
	var err error
	summary.Prepared, err = storePrepared(w, r.folder, slices.Concat(earlier.Prepared, unchangedPrepared(r, session)))
	return summary, recipe, err
}

// unchangedPrepared returns the folder's records of the prepared splits that the unchanged jobs rest on.
func unchangedPrepared(r *run, session *Session) []results.PreparedSplit {
	if r.earlier == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.earlier.Prepared), func(split results.PreparedSplit) bool {
		restsOnIt := func(s *System) bool { return s.unchanged != nil && slices.Contains(s.unchanged.Prepared, split.File) }
		return !slices.ContainsFunc(session.checked, restsOnIt)
	})
}

// earlierRun returns the run in the results folder that this one adds to, or an empty one, and whether
// the folder's other cells are kept. A shard holds only its share, and an exact repeat only what it
// computed. If other weights answered the earlier run, its cells stay in the history.
func earlierRun(r *run, uses []results.ModelUse) (earlier *results.Summary, keepsCells bool) {
	none := new(results.Summary)
	if r.options.Share.Shard != nil || r.grid.Options.Repeat.Exact() {
		return none, false
	}
	if r.earlier == nil { // an interrupted first run may have left cells
		return none, true
	}
	if results.CheckServed(slices.Concat(r.earlier.Models, uses)) != nil {
		return none, false
	}
	return r.earlier, true
}

// finishedCells returns those of a job's cells that the run has made or, with orStored, that the folder has from the same inputs.
func finishedCells(r *run, job *grid.Job, orStored bool) []results.Cell {
	var found []results.Cell
	for _, planned := range job.Cells {
		cell, ok := r.cells[planned.ID]
		if !ok && orStored {
			cell, ok = r.folder.Stored(planned.ID)
			ok = ok && cell.Inputs == planned.Inputs && slices.EqualFunc(cell.Axes, planned.Axes, sameLabel)
		}
		if ok {
			found = append(found, cell)
		}
	}
	return found
}

// sameLabel is false if a file's stem no longer tells it from the others on its axis.
func sameLabel(a, b results.Axis) bool { return a.Label == b.Label }

// metricNames returns the names of the metrics of each of the systems' cells, by the cell's id.
func metricNames(systems []*System) map[string][]string {
	byCell := map[string][]string{}
	for _, s := range systems {
		names := s.metricNames()
		for _, cell := range s.Job.Cells {
			byCell[cell.ID] = names
		}
	}
	return byCell
}

// metricOrder returns the metrics of all the cells, each cell's in the order that its own run gave them.
func metricOrder(cells []results.Cell, own map[string][]string, earlier []string) []string {
	names := []string{}
	for _, cell := range cells {
		if ordered, ran := own[cell.ID]; ran {
			names = lists.AppendNew(names, ordered...)
			continue
		}
		for _, name := range earlier {
			if _, scored := cell.Metrics[name]; scored {
				names = lists.AppendNew(names, name)
			}
		}
	}
	for _, cell := range cells {
		names = lists.AppendNew(names, slices.Sorted(maps.Keys(cell.Metrics))...)
	}
	return names
}

// addEarlierModels adds what an earlier run knew of derived models: those of the cells
// that were kept, and the outcome of those that the cache no longer holds.
func addEarlierModels(summary *results.Summary, records []results.DerivedModel, ran map[string]results.Cell) {
	isNotKept := func(id string) bool {
		_, ranAgain := ran[id]
		return ranAgain || !slices.ContainsFunc(summary.Cells, func(cell results.Cell) bool { return cell.ID == id })
	}
	for _, record := range records {
		record.Cells = slices.DeleteFunc(slices.Clone(record.Cells), isNotKept)
		if len(record.Cells) > 0 || slices.ContainsFunc(summary.Derived, record.SameAs) {
			summary.Derived = results.AddDerived(summary.Derived, record)
		}
	}
}

// completedShard adds to a shard's description what only its run can know.
func completedShard(shard results.Shard, metrics map[string][]string, warnings []string) *results.Shard {
	shard.Grid, shard.Warnings = slices.Clone(shard.Grid), slices.Clone(warnings)
	for i, cell := range shard.Grid {
		shard.Grid[i].Metrics = metrics[cell.ID]
	}
	return &shard
}
