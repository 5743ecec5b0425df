package cluster

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// Merge joins the results folders of a grid's shards in the folder out, as one
// Run of the whole would have left it. It needs neither the config nor the data.
//
// If the shards kept their replies in different caches, those that are at hand
// are copied to cache, so that the merged run can be bundled.
func Merge(dirs []string, out, cache string) (*results.Summary, error) {
	return (&merger{out: out, cache: cache}).merge(dirs)
}

// A merger is one merge.
type merger struct {
	out, cache string
	resumed    bool               // a shard may be missing if out has its cells from the same inputs
	sharedUses []results.ModelUse // by the tasks that prepared and trained

	shards  *shardSet
	summary *results.Summary
	figures []results.Figure      // the config's, tied to all the cells that they may have
	origin  map[string]*storedRun // of each cell, by id
	sources []*storedRun          // the shards in the order of their first cells, and then an earlier run that gives any
}

func (m *merger) merge(dirs []string) (*results.Summary, error) {
	var err error
	m.shards, err = readShards(dirs, m.out)
	if err != nil {
		return nil, err
	}
	earlier, _ := readRun(m.out) // a first merge has none
	if earlier != nil && earlier.Shard != nil {
		return nil, fault.Inputf("--out names %s, which holds a shard: choose another folder", m.out)
	}
	var resumedFrom *storedRun
	if m.resumed {
		resumedFrom = earlier
	}
	if err := m.shards.checkWhole(resumedFrom); err != nil {
		return nil, err
	}
	if err := m.gatherCells(earlier); err != nil {
		return nil, err
	}
	var uses []results.ModelUse
	for _, from := range m.sources {
		uses = append(uses, from.Models...)
	}
	if err := results.CheckServed(uses); err != nil {
		return nil, err
	}
	m.summarize()
	recipe, err := m.recipe()
	if err != nil {
		return nil, err
	}

	folder, err := folders.LockForRun(m.out)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	recipe.Places.Cache, err = m.joinCaches()
	if err != nil {
		return nil, err
	}
	for _, cell := range m.summary.Cells {
		if from := m.origin[cell.ID]; from != earlier {
			if err := folder.AdoptCell(from.dir, cell); err != nil {
				return nil, err
			}
		}
	}
	if err := m.gatherPrepared(folder, earlier); err != nil {
		return nil, err
	}
	return m.summary, folder.Finish(m.summary, recipe)
}

// gatherCells takes each cell from its shard. As in a run, one that no shard
// has is kept if an earlier run made it from the same inputs.
func (m *merger) gatherCells(earlier *storedRun) error {
	first := m.shards.first
	m.origin, m.figures = map[string]*storedRun{}, first.Shard.Published
	m.summary = &results.Summary{
		Format: results.Format, Name: first.Name, Task: first.Task,
		Seed: first.Seed, Resamples: first.Resamples, Limit: first.Limit, Report: first.Report,
	}
	for _, place := range first.Shard.Grid {
		from := cmp.Or(m.shards.byIndex[place.Shard], earlier)
		if !from.has(place) { // --only left it out, or its split's steps left no rows
			continue
		}
		if err := folders.CheckCell(from.dir, from.cells[place.ID]); err != nil {
			return err
		}
		m.summary.Cells, m.origin[place.ID] = append(m.summary.Cells, from.cells[place.ID]), from
		if from != earlier && !slices.Contains(m.sources, from) {
			m.sources = append(m.sources, from)
		}
	}
	if err := m.keepOtherSplits(earlier); err != nil {
		return err
	}
	for _, index := range slices.Sorted(maps.Keys(m.shards.byIndex)) {
		if len(m.shards.byIndex[index].Cells) == 0 {
			m.sources = append(m.sources, m.shards.byIndex[index])
		}
	}
	if slices.Contains(slices.Collect(maps.Values(m.origin)), earlier) {
		m.sources = append(m.sources, earlier)
	}
	return nil
}

// keepOtherSplits adds the cells that an earlier run of the same config, on the same files, has for other splits.
func (m *merger) keepOtherSplits(earlier *storedRun) error {
	if earlier == nil || !m.sameRecipe(earlier) {
		return nil
	}
	s := m.summary
	order, own := m.shards.first.Provenance.Splits, len(s.Cells)
	for _, cell := range earlier.Cells {
		if slices.Contains(m.shards.first.Provenance.Splits, cell.Split) {
			continue
		}
		if err := folders.CheckCell(earlier.dir, cell); err != nil {
			return err
		}
		s.Cells, m.origin[cell.ID] = append(s.Cells, cell), earlier
		order = splits.Insert(order, cell.Split)
	}
	// The config's order of datasets is not at hand, so a dataset that only the earlier run has goes after the one before it there.
	var datasets []string
	for _, cells := range [][]results.Cell{s.Cells[:own], s.Cells[own:]} {
		at := -1
		for _, cell := range cells {
			if !slices.Contains(datasets, cell.Dataset) {
				datasets = slices.Insert(datasets, at+1, cell.Dataset)
			}
			at = slices.Index(datasets, cell.Dataset)
		}
	}
	slices.SortStableFunc(s.Cells, func(a, b results.Cell) int {
		byDataset := slices.Index(datasets, a.Dataset) - slices.Index(datasets, b.Dataset)
		return cmp.Or(byDataset, slices.Index(order, a.Split)-slices.Index(order, b.Split))
	})
	m.figures = slices.Clone(m.figures)
	for i, figure := range earlier.Published {
		if i < len(m.figures) && !slices.Contains(m.shards.first.Provenance.Splits, figure.Split) {
			m.figures[i] = figure
		}
	}
	return nil
}

// sameRecipe reports whether an earlier run had the config, the limit and the files of the shards.
func (m *merger) sameRecipe(earlier *storedRun) bool {
	config, err := folders.ReadFile(m.shards.first.dir, folders.ConfigFile)
	other, otherErr := folders.ReadFile(earlier.dir, folders.ConfigFile)
	if err != nil || otherErr != nil || !bytes.Equal(config, other) || earlier.Limit != m.shards.first.Limit {
		return false
	}
	for _, shard := range m.shards.byIndex {
		if _, differs := changedFile(shard, earlier); differs {
			return false
		}
	}
	return true
}
