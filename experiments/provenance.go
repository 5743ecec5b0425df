package experiments

import (
	"cmp"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
)

// Version returns claimgrid's version, as the Go toolchain recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/claimgrid/claimgrid" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// provenance returns what the jobs were made from.
func (e *Experiment) provenance(jobs []*job, cache string) (*results.Provenance, folders.Recipe) {
	recipe := folders.Recipe{
		Config: e.config.Text(), Prompts: map[string]string{},
		Places: folders.Places{Cache: paths.Absolute(cache), Data: map[string]string{}},
	}
	specs := map[*settings.Spec]bool{}
	for _, j := range jobs {
		for _, spec := range e.specsOf(j) {
			specs[spec] = true
		}
	}

	used := map[results.File]bool{}
	for spec := range specs {
		for key, value := range spec.Walk() {
			source, ok := value.(settings.Source)
			if !ok || e.files.faults[fileName{key.Kind, source.Name}] != nil {
				continue
			}
			used[results.File{Name: source.Name, Kind: storedKind(key.Kind), SHA256: source.SHA256}] = true
			if key.Kind == settings.Prompt {
				recipe.Prompts[source.SHA256] = source.Text
			} else {
				recipe.Places.Data[source.Name] = paths.Absolute(source.Path)
			}
		}
	}
	return &results.Provenance{
		Version: Version(), Splits: slices.Clone(e.splits), Only: e.options.Only,
		Files: slices.SortedFunc(maps.Keys(used), func(a, b results.File) int {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		}),
	}, recipe
}
