package cluster

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
)

// A storedRun is a results folder that gives cells to a merge.
type storedRun struct {
	dir string
	*results.Summary
	cells   map[string]results.Cell // by id
	metrics map[string][]string     // the order of each of its cells' metrics, if it is a shard
}

func readRun(dir string) (*storedRun, error) {
	summary, err := results.ReadSummary(dir)
	if err != nil {
		return nil, err
	}
	if summary.Provenance == nil {
		return nil, fault.Inputf("%s is not the result of a run: it has no provenance", dir)
	}
	experiments.LocateWeights(dir, summary.Derived)
	p := &storedRun{dir: dir, Summary: summary, cells: map[string]results.Cell{}, metrics: map[string][]string{}}
	for _, cell := range summary.Cells {
		p.cells[cell.ID] = cell
	}
	return p, nil
}

// has reports whether the run, which may be nil, holds a cell from the same inputs.
func (p *storedRun) has(cell results.GridCell) bool {
	return p != nil && p.cells[cell.ID].ID != "" && p.cells[cell.ID].Inputs == cell.Inputs
}

// A shardSet is shards that agree on their grid.
type shardSet struct {
	first      *storedRun         // whose order of cells counts
	byIndex    map[int]*storedRun // by index
	unfinished []string           // the folders that hold no finished run
}

// readShards refuses folders that are not distinct shards of one grid.
func readShards(dirs []string, out string) (*shardSet, error) {
	set := &shardSet{byIndex: map[int]*storedRun{}}
	for _, dir := range dirs {
		p, err := readRun(dir)
		switch {
		case errors.Is(err, results.ErrUnfinished):
			set.unfinished = append(set.unfinished, dir)
			continue
		case err != nil:
			return nil, err
		case p.Shard == nil:
			return nil, fault.Inputf("%s holds a whole run: merge takes the folders that run --shard wrote", dir)
		case p.Shard.Index < 1 || p.Shard.Index > p.Shard.Count:
			return nil, fault.Inputf("%s is damaged: it calls itself shard %d of %d", dir, p.Shard.Index, p.Shard.Count)
		case sameFolder(dir, out):
			return nil, fault.Inputf("--out names the shard %s: choose another folder", dir)
		}
		if err := set.add(p); err != nil {
			return nil, err
		}
	}
	if set.first == nil {
		return nil, fault.Inputf("no shard has finished: there is no summary.json in %s", lists.FirstFew(set.unfinished, mostListed))
	}
	return set, nil
}

func (s *shardSet) add(p *storedRun) error {
	s.first = cmp.Or(s.first, p)
	if how := difference(s.first, p); how != "" {
		return fault.Inputf("%s and %s are not shards of one run: %s", s.first.dir, p.dir, how)
	}
	if twin := s.byIndex[p.Shard.Index]; twin != nil {
		return fault.Inputf("%s and %s are both shard %d of %d: leave one out", twin.dir, p.dir, p.Shard.Index, p.Shard.Count)
	}
	for _, cell := range p.Shard.Grid {
		if cell.Metrics != nil {
			p.metrics[cell.ID] = cell.Metrics
		}
	}
	s.byIndex[p.Shard.Index] = p
	if p != s.first {
		p.Shard.Grid = nil // one copy will do, however many shards there are
	}
	return nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// difference says why two shards don't belong together, or returns "". How the
// work was done may differ, as may the order of the config's tables.
func difference(a, b *storedRun) string {
	for _, setting := range []struct {
		name string
		a, b any
	}{
		{"number of shards", a.Shard.Count, b.Shard.Count}, {"name", a.Name, b.Name}, {"task", a.Task, b.Task},
		{"seed", a.Seed, b.Seed}, {"number of resamples", a.Resamples, b.Resamples}, {"--limit", a.Limit, b.Limit},
	} {
		if setting.a != setting.b {
			return fmt.Sprintf("the %s is %v in one and %v in the other", setting.name, setting.a, setting.b)
		}
	}
	if file, differs := changedFile(a, b); differs {
		return fmt.Sprintf("the %s file %s differs between them", file.Kind, file.Name)
	}
	if how := gridDifference(a, b); how != "" {
		return how
	}
	if !slices.Equal(asSet(a.Shard.Published), asSet(b.Shard.Published)) || !sameReport(a.Report, b.Report) {
		return "their configs differ in [[published]] or [report]"
	}
	return ""
}

// changedFile returns a file that both runs read, with different contents.
func changedFile(a, b *storedRun) (results.File, bool) {
	for _, file := range b.Provenance.Files {
		if slices.ContainsFunc(a.Provenance.Files, func(f results.File) bool { return results.CompareFiles(f, file) == 0 && f != file }) {
			return file, true
		}
	}
	return results.File{}, false
}

// sameReport compares [report] tables as they are stored, where an empty one is left out.
func sameReport(a, b map[string]any) bool { return len(a)+len(b) == 0 || digest.Of(a) == digest.Of(b) }

func gridDifference(a, b *storedRun) string {
	others := map[string]results.GridCell{}
	for _, cell := range b.Shard.Grid {
		others[cell.ID] = cell
	}
	for _, cell := range a.Shard.Grid {
		other, found := others[cell.ID]
		switch {
		case !found && slices.ContainsFunc(b.Shard.Grid, func(c results.GridCell) bool { return c.Name == cell.Name }):
			return fmt.Sprintf("their configs give the cell %q different settings", cell.Name)
		case !found:
			return fmt.Sprintf("the config of %s lacks the cell %q", b.dir, cell.Name)
		case other.Inputs != cell.Inputs:
			return fmt.Sprintf("the cell %q has different data, metrics, prices or model addresses "+
				"(declare an identity for a model that each host serves itself)", cell.Name)
		}
	}
	if extra := len(b.Shard.Grid) - len(a.Shard.Grid); extra != 0 {
		return fmt.Sprintf("the config of %s has %s more", b.dir, english.Plural(extra, "cell", ""))
	}
	if slices.ContainsFunc(a.Shard.Grid, func(c results.GridCell) bool { return others[c.ID].Shard != c.Shard }) {
		return "they were run with different --only"
	}
	return ""
}

// asSet spells out figures in a form that does not depend on the order of a config.
func asSet(figures []results.Figure) []string {
	texts := make([]string, len(figures))
	for i, figure := range figures {
		figure.Cells, figure.Label = slices.Sorted(slices.Values(figure.Cells)), ""
		text, _ := json.Marshal(figure) // it was read from JSON
		texts[i] = string(text)
	}
	slices.Sort(texts)
	return texts
}

// checkWhole names the shards that are missing, with their cells. A cell
// is not missing if the earlier run, which may be nil, has it.
func (s *shardSet) checkWhole(earlier *storedRun) error {
	var cells []string
	absent := map[int]bool{}
	for _, cell := range s.first.Shard.Grid {
		if cell.Shard > 0 && s.byIndex[cell.Shard] == nil && !earlier.has(cell) {
			cells, absent[cell.Shard] = append(cells, strconv.Quote(cell.Name)), true
		}
	}
	if len(cells) == 0 {
		return nil
	}
	var shards []string
	for _, index := range slices.Sorted(maps.Keys(absent)) {
		shards = append(shards, fmt.Sprint(index, "/", s.first.Shard.Count))
	}
	message := fmt.Sprintf("missing: %s %s, with %s: %s",
		english.PluralWord(len(shards), "shard", ""), lists.FirstFew(shards, mostListed),
		english.Plural(len(cells), "cell", ""), lists.FirstFew(cells, mostListed))
	if len(s.unfinished) > 0 {
		message += "\nno run has finished in " + lists.FirstFew(s.unfinished, mostListed)
	}
	return fault.Inputf("%s\nnothing was merged: run what is missing, and merge again", message)
}

// mostListed is how many shards, cells or jobs a message names.
const mostListed = 12
