package cluster

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/models/cache"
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

	folder, err := folders.Claim(m.out)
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

// summarize fills in the summary from those of the sources.
func (m *merger) summarize() {
	s := m.summary
	s.Metrics = []string{}
	for _, cell := range s.Cells {
		from := m.origin[cell.ID]
		for _, name := range slices.Concat(from.metrics[cell.ID], from.Metrics) {
			if _, scored := cell.Metrics[name]; scored || slices.Contains(from.metrics[cell.ID], name) {
				s.Metrics = lists.AppendNew(s.Metrics, name)
			}
		}
		for _, record := range from.Derived {
			if slices.Contains(record.Cells, cell.ID) {
				record.Cells = []string{cell.ID}
				s.Derived = results.AddDerived(s.Derived, record)
			}
		}
	}
	s.Published = results.FiguresFor(m.figures, s.Cells)

	provenance := *m.shards.first.Provenance
	provenance.Finished, provenance.Seconds, provenance.Files = time.Now().UTC().Format(time.RFC3339), 0, nil
	for _, name := range results.SplitsOf(s.Cells) {
		provenance.Splits = splits.Insert(provenance.Splits, name)
	}
	s.Provenance = &provenance
	uses := slices.Clone(m.sharedUses)
	for _, from := range m.sources {
		var warnings []string
		if from.Shard != nil {
			warnings, uses = slices.Clone(from.Shard.Warnings), append(uses, from.Models...)
			provenance.Seconds += from.Provenance.Seconds
		} else if m.resumed {
			warnings = from.Warnings
		}
		if version := from.Provenance.Version; version != provenance.Version {
			warnings = append(warnings, fmt.Sprintf("some cells were made by claimgrid %s, and others by %s", provenance.Version, version))
		}
		s.Warnings = lists.AppendNew(s.Warnings, warnings...)
	}
	s.Models = sumUses(uses)
}

// sumUses adds up the uses of each model, in the order of their names.
func sumUses(uses []results.ModelUse) (sums []results.ModelUse) {
	byName := map[string]results.ModelUse{}
	for _, use := range uses {
		sum := byName[use.Name]
		use.Calls += sum.Calls
		use.Cached += sum.Cached
		use.Failed += sum.Failed
		use.Lost += sum.Lost
		use.Spent = sum.Spent.Plus(use.Spent)
		use.Identities = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sum.Identities, use.Identities))))
		served := map[string]string{}
		maps.Copy(served, sum.Served)
		maps.Copy(served, use.Served)
		use.Served = served
		byName[use.Name] = use
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sums = append(sums, byName[name])
	}
	return sums
}

// recipe joins the sources' recipes, and lists their files in the provenance.
func (m *merger) recipe() (folders.Recipe, error) {
	joined, err := folders.ReadRecipe(m.shards.first.dir, m.shards.first.Summary)
	if err != nil {
		return joined, err
	}
	files := slices.Clone(m.shards.first.Provenance.Files)
	for _, from := range m.sources {
		recipe, err := folders.ReadRecipe(from.dir, from.Summary)
		if err != nil {
			return joined, err
		}
		for _, file := range from.Provenance.Files {
			if slices.ContainsFunc(files, func(f results.File) bool { return results.CompareFiles(f, file) == 0 }) {
				continue
			}
			files = append(files, file)
			if file.Kind == results.PromptFile {
				joined.Prompts[file.SHA256] = recipe.Prompts[file.SHA256]
			} else {
				joined.Places.Data[file.Name] = recipe.Places.Data[file.Name]
			}
		}
	}
	slices.SortFunc(files, results.CompareFiles)
	m.summary.Provenance.Files = files
	return joined, nil
}

// gatherPrepared copies the records of what the datasets' steps did.
func (m *merger) gatherPrepared(folder *folders.Folder, earlier *storedRun) error {
	var lists [][]results.PreparedSplit
	for _, from := range m.sources {
		if from == earlier { // which comes last
			lists = append(lists, m.stillPrepared(earlier, slices.Concat(lists...)))
		} else {
			lists = append(lists, from.Prepared)
		}
	}
	records := folders.MergePrepared(lists...)
	for _, record := range records {
		from := m.sources[slices.IndexFunc(lists, func(list []results.PreparedSplit) bool {
			return slices.ContainsFunc(list, func(r results.PreparedSplit) bool { return r.File == record.File })
		})]
		if from != earlier && record.File != "" {
			if err := folder.AdoptPrepared(from.dir, record); err != nil {
				return err
			}
		}
	}
	m.summary.Prepared = records
	return nil
}

// stillPrepared returns the records of an earlier run that may still hold. The
// data is not at hand, so a dataset is taken to have changed if none of its cells still holds.
func (m *merger) stillPrepared(earlier *storedRun, fresh []results.PreparedSplit) []results.PreparedSplit {
	holds := map[string]bool{}
	for _, cell := range earlier.Cells {
		holds[cell.Dataset] = holds[cell.Dataset] || m.origin[cell.ID] == earlier
	}
	for _, place := range m.shards.first.Shard.Grid {
		if earlier.has(place) {
			holds[earlier.cells[place.ID].Dataset] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(earlier.Prepared), func(record results.PreparedSplit) bool {
		unchanged, evaluated := holds[record.Dataset]
		return evaluated && !unchanged || slices.ContainsFunc(fresh, func(r results.PreparedSplit) bool {
			return r.Dataset == record.Dataset && r.Split == record.Split
		})
	})
}

// joinCaches returns the cache that holds the replies of all the shards.
func (m *merger) joinCaches() (string, error) {
	var caches []string
	for _, from := range m.sources {
		if cache := folders.ReadPlaces(from.dir).Cache; len(from.Models) > 0 && cache != "" {
			caches = lists.AppendNew(caches, cache)
		}
	}
	if len(caches) < 2 {
		return cmp.Or(append(caches, folders.ReadPlaces(m.shards.first.dir).Cache)...), nil
	}
	for _, dir := range caches {
		if sameFolder(dir, m.cache) {
			continue
		}
		if !cache.Exists(dir) {
			m.summary.Warnings = lists.AppendNew(m.summary.Warnings,
				"a shard's cache was not at hand for the merge: import its replies before you bundle the run")
			continue
		}
		if err := copyReplies(dir, m.cache); err != nil {
			return "", fmt.Errorf("copying the replies in %s to %s: %w", dir, m.cache, err)
		}
	}
	return paths.Absolute(m.cache), nil
}

func copyReplies(from, to string) error {
	source, err := cache.OpenToRead(from, nil)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := cache.Open(to, nil)
	if err != nil {
		return err
	}
	r, w := io.Pipe()
	exported := make(chan struct{})
	go func() {
		defer close(exported)
		_, err := source.Export(w, nil)
		w.CloseWithError(err)
	}()
	_, _, err = target.Import(r)
	r.CloseWithError(err)
	<-exported
	return errors.Join(err, target.Close())
}
