package grid

import (
	"iter"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// filesOf yields the files that some jobs read, each with the key that names it.
func filesOf(jobs []*Job) iter.Seq2[settings.Key, settings.Source] {
	return func(yield func(settings.Key, settings.Source) bool) {
		seen := map[*settings.Spec]bool{}
		for _, j := range jobs {
			for _, spec := range j.Specs() {
				if seen[spec] {
					continue
				}
				seen[spec] = true
				for key, value := range spec.Walk() {
					if source, ok := value.(settings.Source); ok && !yield(key, source) {
						return
					}
				}
			}
		}
	}
}

// Recipe returns what a results folder keeps so that some jobs can be run again, and lists their files.
func (g *Grid) Recipe(jobs []*Job) (folders.Recipe, []results.File) {
	recipe := folders.Recipe{Config: g.config.Text(), Prompts: map[string]string{}, Places: folders.Places{Data: map[string]string{}}}
	recipe.Places.Folders = g.Files.DataFolders()
	used := map[results.File]bool{}
	keep := func(kind settings.Kind, source settings.Source) {
		if !g.Files.WasRead(kind, source.Name) {
			return
		}
		used[results.File{Name: source.Name, Kind: files.StoredKind(kind), SHA256: source.SHA256}] = true
		if kind == settings.Prompt {
			recipe.Prompts[source.SHA256] = source.Text
		} else {
			recipe.Places.Data[source.Name] = paths.Absolute(source.Path)
		}
	}
	for key, source := range filesOf(jobs) {
		keep(key.Kind, source)
	}
	// Which splits a folder has is part of the config, so a run keeps those that it does not read too.
	for _, source := range splitsOfFolders(g) {
		keep(settings.File, source)
	}
	return recipe, slices.SortedFunc(maps.Keys(used), results.CompareFiles)
}

// OwnFiles says, by checksum, which files are the user's own work, such as a run file or a stop
// list, and which of them are runs of rankings. A file that some cell also reads as data is neither.
func (g *Grid) OwnFiles() (own, runFiles map[string]bool) {
	own, runFiles = map[string]bool{}, map[string]bool{}
	for key, file := range filesOf(g.Jobs) {
		if key.Kind != settings.File {
			continue
		}
		_, seen := own[file.SHA256]
		own[file.SHA256] = key.Own && (!seen || own[file.SHA256])
		runFiles[file.SHA256] = key.OfSplit != "" && !key.Answers && (!seen || runFiles[file.SHA256])
	}
	return own, runFiles
}
