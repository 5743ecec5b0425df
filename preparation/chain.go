package preparation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/trace"
)

// A Chain is steps that each row goes through in order, until one drops it.
type Chain []Link

// A Link is a step with its name.
type Link struct {
	Name string
	Step Step

	maxCalls func(row datasets.Item) models.MaxCalls // nil for a step that calls no model
}

// An Outcome is what a chain made of some rows.
type Outcome struct {
	Items    []datasets.Item // those that were kept, in order
	Changes  []results.PreparedRow
	Warnings []string

	// Unanswered is set if some rows await a reply. Items then has stand-ins for them.
	Unanswered error

	// Later is the most calls that those rows may need beyond the ones that were tried.
	Later models.MaxCalls
}

// rowsAtOnce bounds the rows at work. The models' own limits hold them back.
const rowsAtOnce = 256

// A fate is what became of one row.
type fate struct {
	item       datasets.Item
	dropped    *dropped
	step       string // that dropped it
	unanswered error
	trace      *trace.Trace
}

// Run sends rows through the chain, and adds the calls to the context's trace.
// Progress is told every few seconds how many are done. An error ends the run.
func (c Chain) Run(ctx context.Context, rows []datasets.Item, progress func(done int)) (Outcome, error) {
	fates := make([]fate, len(rows))
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(rowsAtOnce)
	var done atomic.Int64
	now := rate.NewLimiter(rate.Every(10*time.Second), 1)
	now.Allow() // quick work goes untold
	for i, row := range rows {
		if working.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			fates[i], err = c.apply(working, row)
			if n := done.Add(1); now.Allow() {
				progress(int(n))
			}
			return err
		})
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return Outcome{}, err
	}
	return gather(ctx, rows, fates), nil
}

func (c Chain) apply(ctx context.Context, row datasets.Item) (fate, error) {
	f := fate{item: row}
	ctx, f.trace = trace.Start(ctx)
	for _, link := range c {
		item, err := link.Step(ctx, f.item)
		if fault.EndsRun(err) {
			return f, fmt.Errorf("step %s: %w", link.Name, err)
		} else if errors.As(err, &f.dropped) {
			f.step = link.Name
			break
		} else if err != nil {
			f.unanswered = cmp.Or(f.unanswered, fmt.Errorf("row %s in step %s: %w", row.Input.ID, link.Name, err))
			if models.StatusOf(err) != models.NotCached {
				break
			}
			trace.Guess(ctx)
		}
		item.Input.ID, item.Group = row.Input.ID, row.Group
		f.item = item
	}
	for i := range f.trace.Calls { // only their counts are kept, and a split may be large
		f.trace.Calls[i].Messages = nil
	}
	return f, nil
}

func gather(ctx context.Context, rows []datasets.Item, fates []fate) Outcome {
	var outcome Outcome
	waiting, warnings := 0, map[string]int{}
	for i, f := range fates {
		trace.AddCalls(ctx, f.trace.Calls...)
		for _, warning := range f.trace.Warnings {
			warnings[warning]++
		}
		if f.unanswered != nil { // a stand-in that was dropped says nothing of the row
			waiting++
			outcome.Items, outcome.Unanswered = append(outcome.Items, f.item), cmp.Or(outcome.Unanswered, f.unanswered)
			continue
		}
		if f.dropped == nil {
			outcome.Items = append(outcome.Items, f.item)
		}
		if record, changed := f.record(rows[i]); changed {
			outcome.Changes = append(outcome.Changes, record)
		}
	}
	for _, warning := range slices.Sorted(maps.Keys(warnings)) {
		outcome.Warnings = append(outcome.Warnings, fmt.Sprintf("%s (%d of %d rows)", warning, warnings[warning], len(rows)))
	}
	if waiting > 0 {
		outcome.Unanswered = fmt.Errorf("%d of %d rows lack a reply, the first being %w", waiting, len(rows), outcome.Unanswered)
	}
	return outcome
}

func (f fate) record(row datasets.Item) (record results.PreparedRow, changed bool) {
	record = results.PreparedRow{ID: row.Input.ID, Input: row.Input.Text, Gold: goldOf(row)}
	if f.dropped != nil {
		record.Dropped, record.Step, record.Detail = cmp.Or(f.dropped.reason, f.step), f.step, f.dropped.detail
		return record, true
	}
	if f.item.Input.Text != record.Input {
		record.NewInput, changed = f.item.Input.Text, true
	}
	if gold := goldOf(f.item); gold != record.Gold {
		record.NewGold, changed = gold, true
	}
	return record, changed || !slices.Equal(f.item.Input.Evidence, row.Input.Evidence)
}

func goldOf(item datasets.Item) string { return cmp.Or(item.Gold.Text, item.Gold.Label) }
