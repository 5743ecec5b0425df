package experiments

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/results/history"
	"github.com/claimgrid/claimgrid/trace"
)

// Run runs the chosen cells and stores the results. Items that fail are counted
// in the summary and are no error. If ctx is cancelled, the replies received and
// the cells finished are kept, and a second Run goes on from them.
//
// A cell is not computed if the folder's last run made it from the same settings, data, executable and replies.
func (e *Experiment) Run(ctx context.Context, options RunOptions) (*results.Summary, error) {
	if options.Out == "" || options.Cache == "" {
		return nil, errors.New("experiments: RunOptions needs both Out and Cache")
	}
	started := time.Now()
	session, folder, err := e.openAndLock(ctx, options)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	changes := session.options.changes
	if options.Batch && !options.Offline {
		session, err = e.afterBatches(ctx, session)
		if err != nil {
			return nil, err
		}
	}

	r := &run{grid: e.Grid, options: session.options, folder: folder, uses: newModelUses(options), cells: map[string]results.Cell{}}
	r.earlier, _ = results.ReadSummary(options.Out) // a first run has none
	if err := errors.Join(r.execute(ctx, session), session.Close()); err != nil {
		return nil, err
	}
	r.shared = changes.storeShared(session)
	summary, recipe, err := summarize(ctx, r, session)
	if err != nil {
		return nil, err
	}
	summary.Provenance.Finished = time.Now().UTC().Format(time.RFC3339)
	summary.Provenance.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	if err := folder.Finish(summary, recipe); err != nil {
		return summary, err
	}
	changes.writeManifest(r, session, summary)
	return summary, nil
}

// openAndLock returns an unpaid session and the locked results folder. A folder that has runs is locked first, since
// it decides which jobs are built. Any other is locked last, so that a config with a fault leaves no folder behind.
func (e *Experiment) openAndLock(ctx context.Context, options RunOptions) (session *Session, folder *folders.Folder, err error) {
	if history.Begun(options.Out) {
		folder, err = folders.LockForRun(options.Out)
		if err != nil {
			return nil, nil, err
		}
	}
	options.changes = newChangeFinder(e.Grid, options, folder)
	session, err = e.openUnpaid(ctx, options)
	switch {
	case err != nil && folder != nil:
		folder.Close()
	case err == nil && folder == nil:
		folder, err = folders.LockForRun(options.Out)
		if err != nil {
			err = errors.Join(err, session.Close())
		}
	}
	return session, folder, err
}

// A run gathers what one call of Run makes.
type run struct {
	grid    *grid.Grid
	options RunOptions
	folder  *folders.Folder
	earlier *results.Summary // the folder's last run; nil if it has none

	mu          sync.Mutex
	done, total int // items
	uses        *modelUses
	cells       map[string]results.Cell // the finished ones, by id
	derived     []results.DerivedModel
	shared      []sharedWork
}

func (r *run) execute(ctx context.Context, session *Session) error {
	if err := session.payForSteps(ctx); err != nil {
		return err
	}
	for _, s := range session.withCells() {
		r.total += len(s.Items)
		if s.unchanged != nil {
			r.cellDone(s.unchanged.cells...)
		}
	}
	r.showProgress()

	group, working := errgroup.WithContext(ctx)
	for _, l := range lanesOf(session.Systems) {
		group.Go(func() error { return l.run(working, r) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.options.changes.noteWeights(session)
	var err error
	r.derived, err = usedModels(ctx, session.withCells(), r.options)
	return err
}

func (r *run) itemDone(calls []trace.Call, log *workLog) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.options.changes != nil { // or else no manifest is written
		log.add(calls)
	}
	r.uses.add(calls)
	r.done++
	r.showProgress()
}

func (r *run) cellDone(cells ...results.Cell) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, cell := range cells {
		r.cells[cell.ID] = cell
	}
}

func (r *run) showProgress() {
	if r.options.Progress != nil {
		r.options.Progress(r.done, r.total)
	}
}
