package preparation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/inorder"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/program"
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

	// Unanswered is set if some rows await a reply. Items then has each
	// of them as it was before the step that it waits in, and is fit only for counting.
	Unanswered error

	// Later is the most calls that those rows may need beyond the ones that were tried.
	Later models.MaxCalls
}

// rowsAtOnce bounds the rows at work. The models' own limits hold them back.
const rowsAtOnce = 256

// A preparedRow is what became of one row.
type preparedRow struct {
	item       datasets.Item
	dropped    *dropped
	step       string // that dropped it
	unanswered error
	later      models.MaxCalls // if it is unanswered
	trace      *trace.Trace
}

// Run sends rows through the chain, and adds the calls to the context's trace.
// Progress is told every few seconds how many are done. An error ends the run.
func (c Chain) Run(ctx context.Context, rows []datasets.Item, progress func(done int)) (Outcome, error) {
	prepared := make([]preparedRow, len(rows))
	reports := rate.NewLimiter(rate.Every(10*time.Second), 1)
	reports.Allow() // uses up the first, so that quick work is not reported
	err := program.Work(ctx, rowsAtOnce, inorder.Batch[preparedRow]{
		Items: len(rows),
		Work:  func(ctx context.Context, i int) (preparedRow, error) { return c.apply(ctx, rows[i]) },
		Keep: func(i int, row preparedRow) error {
			prepared[i] = row
			if reports.Allow() {
				progress(i + 1)
			}
			return nil
		},
	})
	if err := cmp.Or(err, context.Cause(ctx)); err != nil {
		return Outcome{}, err
	}
	return outcomeOf(ctx, rows, prepared), nil
}

// apply sends one row through the chain. Its error is one that ends the run.
func (c Chain) apply(ctx context.Context, row datasets.Item) (preparedRow, error) {
	p := preparedRow{item: row}
	ctx, p.trace = trace.Start(ctx)
	for i, link := range c {
		callsBefore := len(p.trace.Calls)
		item, err := link.Step(ctx, p.item)
		if fault.EndsRun(err) {
			return preparedRow{}, fmt.Errorf("step %s: %w", link.Name, err)
		}
		if errors.As(err, &p.dropped) {
			p.step = link.Name
			break
		}
		if err != nil {
			p.unanswered = fmt.Errorf("row %s in step %s: %w", row.Input.ID, link.Name, err)
			p.later = c[i:].maxCalls(p.item).After(p.trace.Calls[callsBefore:])
			break
		}
		item.Input.ID, item.Group = row.Input.ID, row.Group
		p.item = item
	}
	for i := range p.trace.Calls { // only their counts are kept, and a split may be large
		p.trace.Calls[i].Messages = nil
	}
	return p, nil
}

func (c Chain) maxCalls(row datasets.Item) models.MaxCalls {
	var calls models.MaxCalls
	for _, link := range c {
		if link.maxCalls != nil {
			calls = calls.Plus(link.maxCalls(row))
		}
	}
	return calls
}

func outcomeOf(ctx context.Context, rows []datasets.Item, prepared []preparedRow) Outcome {
	var outcome Outcome
	waiting, warnings := 0, map[string]int{}
	for i, p := range prepared {
		trace.AddCalls(ctx, p.trace.Calls...)
		for _, warning := range p.trace.Warnings {
			warnings[warning]++
		}
		if p.dropped == nil {
			outcome.Items = append(outcome.Items, p.item)
		}
		if p.unanswered != nil {
			waiting++
			outcome.Unanswered = cmp.Or(outcome.Unanswered, p.unanswered)
			outcome.Later = outcome.Later.Plus(p.later)
			continue
		}
		if record, changed := p.record(rows[i]); changed {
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

func (p preparedRow) record(row datasets.Item) (record results.PreparedRow, changed bool) {
	record = results.PreparedRow{ID: row.Input.ID, Input: row.Input.Text, Gold: goldOf(row)}
	if p.dropped != nil {
		record.Dropped, record.Step, record.Detail = cmp.Or(p.dropped.reason, p.step), p.step, p.dropped.detail
		return record, true
	}
	if p.item.Input.Text != record.Input {
		record.NewInput, changed = p.item.Input.Text, true
	}
	if gold := goldOf(p.item); gold != record.Gold {
		record.NewGold, changed = gold, true
	}
	return record, changed || !slices.EqualFunc(p.item.Input.Evidence, row.Input.Evidence, sameText)
}

func sameText(a, b datasets.Document) bool { return a.ID == b.ID && a.Text == b.Text }

func goldOf(item datasets.Item) string { return cmp.Or(item.Gold.Text, item.Gold.Label) }
