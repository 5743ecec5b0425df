package cluster

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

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
	s.Metrics = lists.InOrderOf(m.shards.first.Shard.MetricOrder, s.Metrics)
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
