package experiments

import (
	"context"
	"errors"
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A Plan says what a run would do, net of the cache.
type Plan struct {
	Cells    []PlannedCell `json:"cells"`
	Shared   Calls         `json:"shared"` // of stages, such as a corpus's embeddings
	Total    Calls         `json:"total"`
	Warnings []string      `json:"warnings,omitempty"`

	// Absent lists the data files that are not at hand, and Unplanned the cells
	// that need them. Run refuses those cells.
	Absent    []AbsentFile   `json:"absent,omitempty"`
	Unplanned []results.Cell `json:"unplanned,omitempty"`

	// Trainings are the fine-tunings and soups that the calls to make need, and
	// that the cache lacks.
	Trainings []results.DerivedModel `json:"trainings,omitempty"`

	// RowsAtMost marks their rows as upper bounds: a dataset's steps await replies.
	RowsAtMost bool `json:"rows_at_most,omitempty"`
}

// An AbsentFile is a data file that a config names and that is not at hand.
type AbsentFile struct {
	Name  string `json:"name"`            // as in the config
	Fetch string `json:"fetch,omitempty"` // the command that downloads it, if one does
}

// A PlannedCell is a cell with the calls that it needs. A call that several
// cells need is counted as one to make in the first of them.
type PlannedCell struct {
	results.Cell
	Calls Calls `json:"calls"`

	// ItemsAtMost marks Items as an upper bound: the split's steps await replies.
	ItemsAtMost bool `json:"items_at_most,omitempty"`
}

// Calls counts chat requests and texts to embed.
type Calls struct {
	Cached int         `json:"cached"`
	ToMake int         `json:"to_make"`
	Usage  trace.Usage `json:"usage"` // estimated, of those to make

	// AtMost marks ToMake as an upper bound: some prompts depend on replies
	// that have not come yet, and may turn out to be cached or alike.
	AtMost bool `json:"at_most"`
}

func (c *Calls) add(calls []trace.Call) {
	for _, call := range calls {
		switch {
		case call.Guessed, call.Origin == trace.Missing:
			c.ToMake++
			c.Usage, c.AtMost = c.Usage.Plus(call.Usage), c.AtMost || call.Guessed
		case call.Origin == trace.Cache:
			c.Cached++
		}
	}
}

// Plan checks all that Run would, and counts the calls that it would make. It
// runs the methods that use a model against the cache in the given folder, and
// calls none. A data file that is not at hand is no error.
func (e *Experiment) Plan(ctx context.Context, cache string) (*Plan, error) {
	var notices []string
	notify := func(message string) { notices = append(notices, message) }
	w := e.newWorkspace(ctx, RunOptions{Cache: cache, Offline: true, Models: models.Options{Notify: notify}})
	w.planning = true
	plan := new(Plan)
	if err := errors.Join(e.plan(ctx, w, plan), w.close()); err != nil {
		return nil, err
	}
	plan.Shared.add(w.shared.Calls)
	plan.Total.add(w.shared.Calls)
	plan.Warnings = slices.Concat(e.warnings, notices)
	e.listAbsent(plan, w.skipped)
	return plan, nil
}

func (e *Experiment) listAbsent(plan *Plan, skipped []*job) {
	var names []string
	for _, j := range skipped {
		plan.Unplanned = append(plan.Unplanned, j.cells...)
		specs := []*settings.Spec{j.spec}
		for _, s := range e.readBy(j) {
			specs = append(specs, s.specs()...)
		}
		for _, spec := range specs {
			for _, name := range e.files.absent(spec) {
				names = lists.AppendNew(names, name)
			}
		}
	}
	for _, name := range names {
		plan.Absent = append(plan.Absent, AbsentFile{name, fetchCommand(name, e.files.dataDirs[0])})
	}
}

func (e *Experiment) plan(ctx context.Context, w *workspace, plan *Plan) error {
	passes, err := e.prepare(w)
	if err == nil {
		err = checkDeployments(ctx, passes)
	}
	if err == nil {
		passes, err = e.complete(w, passes)
	}
	if err != nil {
		return err
	}
	// One pass at a time, so that the same cell is the first to need a call.
	for _, p := range passes {
		c := &counter{pass: p, total: &plan.Total, missed: map[string]bool{}}
		if len(p.models) > 0 {
			if err := runLane(ctx, lanesOf([]*pass{p})[0], func(*pass) sink[[]trace.Call] { return c }); err != nil {
				return err
			}
		}
		// A model whose examples await replies has made no call of its own.
		p.derived = slices.DeleteFunc(p.derived, func(d *training.Derived) bool {
			_, err := d.Model(ctx)
			return err == nil && !c.missed[d.Name()]
		})
		if e.checkKeys(w, p.models); p.unready != nil {
			e.checkKeys(w, e.preparationModels(p.job))
		}
		if p.unready != nil && len(p.models) > 0 { // its stages are built on stand-ins too
			plan.Shared.AtMost, plan.Total.AtMost = true, true
			plan.RowsAtMost = plan.RowsAtMost || len(p.derived) > 0
		}
		for _, cell := range p.cells {
			cell.Items, cell.Warnings = len(p.items), p.caveats
			plan.Cells = append(plan.Cells, PlannedCell{cell, c.calls, p.unprepared})
			c.calls = Calls{} // the other outputs come from the same calls
		}
	}
	plan.Trainings, err = derivedModels(ctx, passes, (*training.Derived).Pending)
	return err
}

func (e *Experiment) checkKeys(w *workspace, used []*settings.Spec) {
	for _, model := range used {
		if err := w.trainer.CheckKey(model); err != nil {
			e.warn("run will stop: %v", err)
		}
	}
}

// A counter is the sink of a plan.
type counter struct {
	*pass
	calls  Calls
	total  *Calls
	missed map[string]bool // the models, by name, that lack a reply
}

func (c *counter) work(ctx context.Context, i int) ([]trace.Call, error) {
	a, err := c.attempt(ctx, i)
	return a.trace.Calls, err
}

func (c *counter) keep(_ int, calls []trace.Call) error {
	c.calls.add(calls)
	c.total.add(calls)
	for _, call := range calls {
		c.missed[call.Model] = c.missed[call.Model] || !call.Answered() || call.Guessed
	}
	return nil
}
