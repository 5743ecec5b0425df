package experiments

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments/internal/manifest"
	"github.com/claimgrid/claimgrid/internal/digest"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/stamp"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// A changeFinder finds the jobs whose cells the results folder has just as this run would make them.
// Such a job is neither built nor run. What it would have added to the summary is in its entry of the manifest.
type changeFinder struct {
	grid     *grid.Grid
	options  RunOptions
	manifest *manifest.Manifest
	impure   []string    // the registry's
	cache    cache.Stamp // at the start of the run

	folder  *folders.Folder // nil unless an earlier run's cells may be kept
	checked map[string]bool // whether the cache has a list of replies, by its name
}

// ManifestsFolder returns where a cache keeps what reruns know of results folders. Deleting it costs only time.
func ManifestsFolder(cache string) string { return filepath.Join(cache, "manifests") }

// An unchangedJob is what stands for a job that is not run.
type unchangedJob struct {
	*manifest.Entry
	cells []results.Cell
}

// newChangeFinder returns nil for a run that is meant to check or to repeat an earlier one.
// The folder is nil if there has been no run.
func newChangeFinder(g *grid.Grid, options RunOptions, folder *folders.Folder) *changeFinder {
	if g.Options.Repeat != nil || options.Called != nil {
		return nil
	}
	go stamp.Executable() //nolint:errcheck // it takes some milliseconds, and keeps its result for fingerprint
	f := &changeFinder{
		grid: g, options: options, manifest: manifest.Read(ManifestsFolder(options.Cache), options.Out), impure: g.Registry.Impure(),
		cache: cache.StampOf(paths.Absolute(options.Cache)), checked: map[string]bool{},
	}
	if folder == nil || f.manifest.Splits != folder.SplitStamp() {
		clear(f.manifest.Entries)
	} else if !options.Recompute {
		f.folder = folder
	}
	return f
}

// fingerprint stands for a job's settings, data and code. It is empty if those do not decide its results.
func (f *changeFinder) fingerprint(job *grid.Job, metrics []string) string {
	executable, err := stamp.Executable()
	if err != nil || f.usesImpure(job, metrics) {
		return ""
	}
	return digest.Of(executable, f.grid.Fingerprint(job))
}

func (f *changeFinder) usesImpure(job *grid.Job, metrics []string) bool {
	return slices.ContainsFunc(f.impure, func(name string) bool {
		isMetric := func(metric string) bool { return strings.HasPrefix(strings.ToLower(metric), strings.ToLower(name)) }
		return name == string(f.grid.Task.Task) || slices.ContainsFunc(metrics, isMetric) || namesComponent(job.Specs(), name)
	})
}

// namesComponent reports whether some settings, or any within them, are those of the component with a name.
func namesComponent(specs []*settings.Spec, name string) bool {
	for _, spec := range specs {
		for _, value := range spec.Walk() {
			if inner, ok := value.(*settings.Spec); ok && inner.Type == name {
				return true
			}
		}
	}
	return slices.ContainsFunc(specs, func(spec *settings.Spec) bool { return spec.Type == name })
}

// find returns nil if a job has to be run. It makes the cheap tests first.
func (f *changeFinder) find(w *workspace, job *grid.Job) *unchangedJob {
	if f == nil || f.folder == nil {
		return nil
	}
	entry := f.manifest.Entries[job.Cells[0].ID]
	if entry == nil || entry.Offline && !f.options.Offline || entry.Files != f.folder.CellStamp(job.Cells) {
		return nil
	}
	if entry.Fingerprint != f.fingerprint(job, entry.Metrics) {
		return nil
	}
	used := slices.DeleteFunc(job.AllModels(), func(model *settings.Spec) bool { return entry.Weights[modelID(model)] == "" })
	weights, err := weightsOf(w, used) // a run of the job reports the error
	if err != nil || !maps.Equal(weights, entry.Weights) || !f.hasReplies(w, entry) {
		return nil
	}
	cells, ok := f.storedCells(job, entry)
	if !ok || !noteServed(w, entry) {
		return nil
	}
	return &unchangedJob{entry, cells}
}

// weightsOf names the weights of some models. A folder or a hub may have others for the same settings.
func weightsOf(w *workspace, models []*settings.Spec) (map[string]string, error) {
	names := map[string]string{}
	for _, spec := range slices.DeleteFunc(models, training.IsDerived) { // their bases are listed too
		model, err := w.env.Models.Model(spec)
		if err != nil {
			return nil, err
		}
		name, err := model.Weights(w.ctx)
		if err != nil {
			return nil, err
		}
		names[modelID(spec)] = name
	}
	return names, nil
}

// hasReplies reports whether the cache would give a job the replies that it had. They are looked up only if the cache has been written to.
func (f *changeFinder) hasReplies(w *workspace, entry *manifest.Entry) bool {
	if entry.Cache == f.cache.Replies {
		return true
	}
	for _, work := range entry.AllWork() {
		has, known := f.checked[work.Replies]
		if !known {
			has = work.Replies == "" || f.manifest.HasReplies(work.Replies, w.env.Models.Checksums)
			f.checked[work.Replies] = has
		}
		if !has {
			return false
		}
	}
	return true
}

// storedCells returns a job's cells as its run returned them, with what their stored form loses.
func (f *changeFinder) storedCells(job *grid.Job, entry *manifest.Entry) (cells []results.Cell, ok bool) {
	for i, planned := range job.Cells {
		cell, found := f.folder.Stored(planned.ID)
		if !found || i >= len(entry.CellWarnings) {
			return nil, false
		}
		cell.Axes, cell.Params, cell.Warnings = planned.Axes, planned.Params, nil
		cell.Warn(entry.CellWarnings[i]...)
		cells = append(cells, cell)
	}
	return cells, true
}

// noteServed keeps the run from putting another model's replies beside those of an entry.
func noteServed(w *workspace, entry *manifest.Entry) bool {
	for _, work := range entry.AllWork() {
		for _, use := range work.Uses {
			for identity, name := range use.Served {
				if !w.env.Models.NoteServed(identity, name) {
					return false
				}
			}
		}
	}
	return true
}

// derivedModels returns the job's trained models, each with its folder if the cache has that.
func (u *unchangedJob) derivedModels(options RunOptions) []results.DerivedModel {
	records := slices.Clone(u.Derived)
	for i, record := range records {
		records[i].Folder = training.FolderOf(cmp.Or(options.Stages, stages.Folder(options.Cache)), record.Key)
	}
	return records
}
