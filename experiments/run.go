package experiments

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
	"github.com/claimgrid/claimgrid/training"
)

// RunOptions says where and how an experiment runs.
type RunOptions struct {
	Out string // the results folder

	// Models says where the cache is, and what calls may be made.
	Models models.Options

	// Stages is the folder of stored stages, such as indexes. It defaults to
	// one in the cache.
	Stages string

	// Progress, if set, is told how many items are done, first with none and
	// then after each. Called, if set, is told of every model call. Neither is
	// called twice at once.
	Progress func(done, total int)
	Called   func(trace.Call)

	// Training, if set, is told how each fine-tuning and soup goes, possibly by
	// several at once.
	Training func(message string)
}

// A run is one call of Run.
type run struct {
	*Experiment
	options RunOptions
	folder  *results.Folder

	mu          sync.Mutex
	done, total int
	cells       map[string]results.Cell
	uses        map[string]*results.ModelUse
}

// Run runs the chosen cells and stores the results. Items that fail are counted
// in the summary and are no error. If ctx is cancelled, the replies received and
// the cells finished are kept, and a second Run goes on from them.
func (e *Experiment) Run(ctx context.Context, options RunOptions) (*results.Summary, error) {
	started := time.Now()
	r := &run{Experiment: e, options: options, cells: map[string]results.Cell{}, uses: map[string]*results.ModelUse{}}
	w := e.newWorkspace(ctx, options)
	passes, err := e.prepare(w)
	if err == nil {
		err = checkDeployments(ctx, passes)
	}
	if err == nil {
		r.folder, err = results.Claim(options.Out)
	}
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	defer r.folder.Close()

	earlier, _ := results.ReadSummary(options.Out) // a first run has none
	var derived []results.DerivedModel
	if err = r.execute(ctx, passes); err == nil {
		derived, err = derivedModels(ctx, passes, (*training.Derived).Records)
	}
	if err := errors.Join(err, w.close()); err != nil {
		return nil, err
	}
	r.count(w.shared.Calls)
	for name, use := range r.uses {
		use.Spent, use.Lost = w.env.Models.Spent(name)
		slices.Sort(use.Identities)
	}
	summary, recipe := r.summarize(passes)
	summary.Derived = derived
	r.withEarlier(summary, earlier)
	summary.Warnings = slices.Concat(summary.Warnings, slices.Sorted(slices.Values(w.shared.Warnings)))
	summary.Provenance.Finished = time.Now().UTC().Format(time.RFC3339)
	summary.Provenance.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	return summary, r.folder.Finish(summary, recipe)
}

func (r *run) execute(ctx context.Context, passes []*pass) error {
	for _, p := range passes {
		r.total += len(p.items)
	}
	r.report()
	group, ctx := errgroup.WithContext(ctx)
	for _, l := range lanesOf(passes) {
		group.Go(func() error {
			return runLane(ctx, l, func(p *pass) sink[[]scored] { return r.newScorer(p) })
		})
	}
	return group.Wait()
}

func (r *run) itemDone(calls []trace.Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count(calls)
	r.done++
	r.report()
}

func (r *run) cellDone(cell results.Cell) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cells[cell.ID] = cell
}

func (r *run) report() {
	if r.options.Progress != nil {
		r.options.Progress(r.done, r.total)
	}
}

// count adds calls to their models' totals.
func (r *run) count(calls []trace.Call) {
	for _, call := range calls {
		if r.options.Called != nil {
			r.options.Called(call)
		}
		use := r.uses[call.Model]
		if use == nil {
			use = &results.ModelUse{Name: call.Model}
			r.uses[call.Model] = use
		}
		use.Identities = appendNew(use.Identities, call.Identity)
		switch call.Origin {
		case trace.Endpoint:
			use.Calls++
		case trace.Cache:
			use.Cached++
		default:
			use.Failed++
		}
	}
}

// summarize lists the cells of this run, and those outside its filter that an
// earlier run made from the same inputs.
func (r *run) summarize(passes []*pass) (*results.Summary, results.Recipe) {
	summary := &results.Summary{
		Format: results.Format, Name: r.name, Task: string(r.task),
		Seed: r.seed, Resamples: r.resamples, Limit: r.Experiment.options.Limit, Warnings: r.warnings,
	}
	var listed []*job
	for _, j := range r.jobs {
		before := len(summary.Cells)
		for _, cell := range j.cells {
			if j.chosen {
				summary.Cells = append(summary.Cells, r.cells[cell.ID])
			} else if stored, ok := r.folder.Stored(cell.ID); ok && stored.Inputs == cell.Inputs {
				summary.Cells = append(summary.Cells, stored)
			}
		}
		if len(summary.Cells) > before {
			listed = append(listed, j)
		}
	}

	summary.Published, summary.Report = r.published(summary.Cells), r.Experiment.report
	summary.Metrics = []string{}
	for _, p := range passes {
		for _, metric := range p.metrics {
			summary.Metrics = appendNew(summary.Metrics, metric.Name)
		}
	}
	for _, cell := range summary.Cells {
		for _, name := range slices.Sorted(maps.Keys(cell.Metrics)) {
			summary.Metrics = appendNew(summary.Metrics, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.uses)) {
		summary.Models = append(summary.Models, *r.uses[name])
	}
	var recipe results.Recipe
	summary.Provenance, recipe = r.provenance(listed, r.options.Models.Cache)
	return summary, recipe
}
