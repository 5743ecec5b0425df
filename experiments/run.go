package experiments

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/trace"
)

// RunOptions says where and how an experiment runs.
type RunOptions struct {
	Out  string // the results folder
	Note string // kept with the run in the folder's history

	// Shard, if set, runs one share of the cells, for Merge to join. It has
	// its part of the budget and of each model's rate limits.
	Shard Shard

	Cache   string   // the folder of model replies, indexes and trained models
	Offline bool     // makes no model call, and needs no key
	Budget  *float64 // if set, the most to spend, in the currency of the config's prices

	// Models has the further options of model calls.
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
	folder  *folders.Folder
	shard   *results.Shard // nil for the whole grid
	alone   bool           // other weights answered the earlier run, so its cells stay in the history

	mu          sync.Mutex
	done, total int
	cells       map[string]results.Cell
	uses        map[string]*results.ModelUse
}

// Run runs the chosen cells and stores the results. Items that fail are counted
// in the summary and are no error. If ctx is cancelled, the replies received and
// the cells finished are kept, and a second Run goes on from them.
func (e *Experiment) Run(ctx context.Context, options RunOptions) (*results.Summary, error) {
	if options.Out == "" || options.Cache == "" {
		return nil, errors.New("experiments: RunOptions needs both Out and Cache")
	}
	shard := options.Shard
	if shard == (Shard{}) {
		return e.newRun(options).run(ctx)
	} else if shard.Index < 1 || shard.Index > shard.Count {
		return nil, fault.Inputf("there is no shard %d of %d: they are numbered from 1", shard.Index, shard.Count)
	}
	d := e.deal(shard.Count)
	options.Budget, options.Models.Sharers = portion(options.Budget, d.weights(), shard.Index), d.sharers(shard.Count)
	return d.runShard(ctx, shard.Index, options)
}

func (e *Experiment) newRun(options RunOptions) *run {
	return &run{Experiment: e, options: options, cells: map[string]results.Cell{}, uses: map[string]*results.ModelUse{}}
}

func (r *run) run(ctx context.Context) (*results.Summary, error) {
	started := time.Now()
	w := r.newWorkspace(ctx, r.options)
	passes, err := r.check(ctx, w)
	if err == nil {
		r.folder, err = folders.Claim(r.options.Out)
	}
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	defer r.folder.Close()

	var earlier *results.Summary
	if r.addsToEarlier() {
		earlier, _ = results.ReadSummary(r.options.Out) // a first run has none
	}
	var derived []results.DerivedModel
	if passes, err = r.complete(w, passes); err == nil {
		err = r.execute(ctx, passes)
	}
	if err == nil {
		derived, err = derivedModels(ctx, passes, (*training.Derived).Records)
	}
	if err := errors.Join(err, w.close()); err != nil {
		return nil, err
	}
	uses := r.account(w)
	if earlier != nil && checkServed(slices.Concat(earlier.Models, uses)) != nil {
		earlier, r.alone = nil, true
	}
	summary, recipe := r.summarize(passes, earlier)
	summary.Models, summary.Derived = uses, derived
	r.withEarlier(summary, earlier)
	if summary.Prepared, err = r.storePrepared(w, r.folder, earlier); err != nil {
		return nil, err
	}
	summary.Warnings = slices.Concat(summary.Warnings, slices.Sorted(slices.Values(w.shared.Warnings)))
	if summary.Shard = r.shard; r.shard != nil {
		completeManifest(r.shard, passes, summary.Warnings)
	}
	summary.Provenance.Finished = time.Now().UTC().Format(time.RFC3339)
	summary.Provenance.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	return summary, r.folder.Finish(summary, recipe)
}

// A BuildError says why the data or the methods of some cells could not be made ready.
type BuildError struct{ error }

func (e BuildError) Unwrap() error { return e.error }

// check returns the passes if nothing stands in their way. It spends and writes nothing.
func (r *run) check(ctx context.Context, w *workspace) ([]*pass, error) {
	if err := r.permit(r.options); err != nil {
		return nil, err
	}
	if err := cache.CheckCache(r.options.Cache); err != nil {
		return nil, err
	}
	passes, err := r.prepare(w)
	if fault.IsInput(err) {
		return nil, BuildError{err}
	} else if err != nil {
		return nil, err
	}
	return passes, checkDeployments(ctx, passes)
}

// account returns what was asked of each model, once the workspace is closed.
func (r *run) account(w *workspace) (uses []results.ModelUse) {
	r.count(w.shared.Calls)
	for _, name := range slices.Sorted(maps.Keys(r.uses)) {
		use := *r.uses[name]
		use.Spent, use.Lost = w.env.Models.Spent(name)
		slices.Sort(use.Identities)
		r.unifyServed(use)
		uses = append(uses, use)
	}
	return uses
}

func (r *run) execute(ctx context.Context, passes []*pass) error {
	for _, p := range passes {
		r.total += len(p.items)
	}
	r.report()
	group, ctx := errgroup.WithContext(ctx)
	for _, l := range lanesOf(passes) {
		group.Go(func() error {
			return runLane(ctx, l, func(p *pass) sink[[]scored] { return r.sparing(p, r.newScorer(p)) })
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
			use = &results.ModelUse{Name: call.Model, Served: map[string]string{}}
			r.uses[call.Model] = use
		}
		use.Identities = lists.AppendNew(use.Identities, call.Identity)
		if call.Served != "" {
			use.Served[call.Identity] = call.Served
		}
		switch call.Origin {
		case trace.Endpoint:
			use.Calls++
		case trace.Cache:
			use.Cached++
		case trace.Missing:
			if r.options.Offline { // otherwise the call was not wanted
				use.Failed++
			}
		default:
			use.Failed++
		}
	}
}
