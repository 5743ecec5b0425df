package experiments

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments/internal/manifest"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/internal/stamp"
	"github.com/claimgrid/claimgrid/models"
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

	executable func() stamp.Executable

	folder  *folders.Folder // nil if there has been no run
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
func newChangeFinder(g *grid.Grid, options RunOptions, folder *folders.Folder) *changeFinder {
	if g.Options.Repeat != nil || options.Called != nil {
		return nil
	}
	f := &changeFinder{
		grid: g, options: options, manifest: manifest.Read(ManifestsFolder(options.Cache), options.Out), impure: g.Registry.Impure(),
		cache: cache.StampOf(paths.Absolute(options.Cache)), folder: folder, checked: map[string]bool{},
	}
	known := f.manifest.Executable
	f.executable = sync.OnceValue(func() stamp.Executable { return stamp.OfExecutable(known) })
	go f.executable() // while the data is read, which leaves a core idle
	if folder == nil {
		clear(f.manifest.Entries)
	} else if f.manifest.Splits != folder.SplitStamp() {
		for _, entry := range f.manifest.Entries {
			entry.Files = ""
		}
	}
	return f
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

// find returns nil if a job has to be run. If the folder has its cells, it then says why. The cheap tests come first.
func (f *changeFinder) find(w *workspace, job *grid.Job) (_ *unchangedJob, why string) {
	if f == nil || f.folder == nil || f.options.Recompute || !f.folder.HasCell(job.Cells[0].ID) {
		return nil, ""
	}
	entry := f.manifest.Entries[job.Cells[0].ID]
	switch {
	case entry == nil:
		return nil, "this cache has no record of the earlier run"
	case !entry.Settled:
		return nil, "a call or an item had failed"
	case entry.Executable == "" || entry.Executable != f.executable().Checksum:
		return nil, "the claimgrid executable is another"
	case entry.Impure || f.usesImpure(job, entry.Metrics):
		return nil, "a Go component of this program is not listed in the registry's Pure"
	case slices.ContainsFunc(entry.Derived, isDeployed):
		return nil, "a fine-tuned model's deployment has to be checked"
	case entry.Fingerprint != f.grid.Fingerprint(job):
		return nil, "settings or input files have changed"
	case entry.Files != f.folder.CellStamp(job.Cells):
		return nil, "files in the results folder have been changed"
	case entry.Offline && !f.options.Offline:
		return nil, "the earlier run was offline"
	case !hasWeights(w.ctx, w.env.Models, job.AllModels(), entry):
		return nil, "a model's weights have changed"
	}
	cells, ok := f.storedCells(job, entry)
	if !ok || !f.hasReplies(w, entry) || !noteServed(w, entry) {
		return nil, "the cache does not have the same replies"
	}
	return &unchangedJob{entry, cells}, ""
}

// isDeployed marks the models that training.CheckDeployments compares with all the others of a run, for which they must be built.
func isDeployed(model results.DerivedModel) bool { return model.Deployment != "" }

// withOtherWeights returns the jobs that are not chosen and whose stored cells came from a local model that has changed,
// by their first cells' ids.
func (f *changeFinder) withOtherWeights(ctx context.Context, jobs []*grid.Job, chosen map[string]results.Cell) map[string]bool {
	if f == nil {
		return nil
	}
	hub := models.NewHub(f.grid.Registry.Providers, modelOptions(f.grid, RunOptions{Cache: f.options.Cache, Offline: true}))
	defer hub.Close()
	isHosted := func(spec *settings.Spec) bool {
		model, err := hub.Model(spec)
		return err != nil || !model.RunsLocally()
	}
	stale := map[string]bool{}
	for _, job := range jobs {
		id := job.Cells[0].ID
		if _, isChosen := chosen[id]; !isChosen && f.manifest.Entries[id] != nil {
			local := slices.DeleteFunc(slices.DeleteFunc(job.AllModels(), training.IsDerived), isHosted)
			stale[id] = !hasWeights(ctx, hub, local, f.manifest.Entries[id])
		}
	}
	return stale
}

// hasWeights reports whether those of some models that an entry has used still have its weights. A run of the job reports any error.
func hasWeights(ctx context.Context, hub *models.Hub, specs []*settings.Spec, entry *manifest.Entry) bool {
	used := slices.DeleteFunc(specs, func(spec *settings.Spec) bool { return entry.Weights[modelID(spec)] == "" })
	weights, err := weightsOf(ctx, hub, used)
	for id, name := range weights {
		if name != entry.Weights[id] {
			return false
		}
	}
	return err == nil
}

// weightsOf names the weights of some models. A folder or a hub may have others for the same settings.
func weightsOf(ctx context.Context, hub *models.Hub, specs []*settings.Spec) (map[string]string, error) {
	names := map[string]string{}
	for _, spec := range slices.DeleteFunc(specs, training.IsDerived) { // their bases are listed too
		model, err := hub.Model(spec)
		if err != nil {
			return nil, err
		}
		name, err := model.Weights(ctx)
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
