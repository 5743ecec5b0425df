package experiments

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// A scorer is the sink of a real run: it scores a pass's items and stores its cells.
type scorer struct {
	*pass
	run     *run
	tag     string // of its TREC runs
	tallies []*tally
}

// A tally is a cell in the making.
type tally struct {
	cell     results.Cell
	sheet    *metrics.Sheet
	writer   *folders.CellWriter
	warnings map[string]int // how many items raised each

	untried        int
	firstUntried   results.Item
	unchecked      int
	firstUnchecked error
}

// scored is one item's result for one output.
type scored struct {
	item      results.Item
	record    folders.Record
	unchecked error // why a check has yet to score it
}

func (r *run) newScorer(p *pass) *scorer {
	s := &scorer{pass: p, run: r, tag: slug.Make(p.system, "claimgrid")}
	for _, cell := range p.cells {
		cell.Items, cell.Statuses, cell.Counts = len(p.items), map[string]int{}, map[string]int{}
		cell.Labels, cell.Warnings = p.labels, slices.Clone(p.caveats)
		s.tallies = append(s.tallies, &tally{cell: cell, sheet: metrics.NewSheet(p.metrics, len(p.items)), warnings: map[string]int{}})
	}
	return s
}

func (s *scorer) work(ctx context.Context, i int) ([]scored, error) {
	a, err := s.attempt(ctx, i)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	outputs := make([]scored, len(s.tallies))
	for k, t := range s.tallies {
		item := a.record(t.cell.Output, s.labels)
		review := a.reviews[k]
		item.Checks, item.Warnings, item.Slice = review.calls, slices.Concat(item.Warnings, review.warnings), s.slice(i)
		if s.folds != nil {
			item.Fold = s.folds[i]
		}
		item.Scores = t.sheet.Score(i, metrics.Case{
			Gold: item.Gold, Prediction: item.Prediction, Failed: item.Status != string(models.OK), Checks: review.scores,
		})
		record, err := folders.Encode(item, s.tag)
		if err != nil {
			return nil, fmt.Errorf("%s: item %s: %w", t.cell.Name(), item.ID, err)
		}
		outputs[k] = scored{item, record, review.pending}
	}
	s.run.itemDone(a.trace.Calls)
	return outputs, nil
}

func (s *scorer) keep(i int, outputs []scored) error {
	for k, t := range s.tallies {
		if i == 0 {
			var err error
			if t.writer, err = s.run.folder.NewCell(t.cell.ID, s.run.task == datasets.Retrieve); err != nil {
				return err
			}
		}
		t.add(outputs[k].item, outputs[k].unchecked)
		if err := t.writer.Append(outputs[k].record); err != nil {
			return err
		}
		if i == len(s.items)-1 {
			t.close(s.run.seed, s.run.resamples)
			s.scoreParts(t)
			if err := t.writer.Commit(t.cell); err != nil {
				return err
			}
			s.run.cellDone(t.cell)
		}
	}
	return nil
}

func (t *tally) add(item results.Item, unchecked error) {
	if unchecked != nil {
		t.unchecked, t.firstUnchecked = t.unchecked+1, cmp.Or(t.firstUnchecked, unchecked)
	}
	status := models.Status(item.Status)
	if status != models.OK {
		t.cell.Failed++
		t.cell.Statuses[item.Status]++
	}
	if status == models.NotCached || status == models.Stopped {
		if t.untried++; t.untried == 1 {
			t.firstUntried = item
		}
	}
	for name, n := range item.Counts {
		t.cell.Counts[name] += n
	}
	for _, call := range item.Steps {
		if call.Answered() {
			t.cell.Usage = t.cell.Usage.Plus(call.Usage)
		}
	}
	for _, warning := range item.Warnings {
		t.warnings[warning]++
	}
}

// close fills in what is known only when every item is in.
func (t *tally) close(seed, resamples int) {
	summary := t.sheet.Summarize(seed, resamples)
	t.cell.Metrics, t.cell.N, t.cell.Warnings = summary.Estimates, summary.N, append(t.cell.Warnings, summary.Warnings...)
	for _, warning := range slices.Sorted(maps.Keys(t.warnings)) {
		t.cell.Warnings = append(t.cell.Warnings, fmt.Sprintf("%s (%d of %d items)", warning, t.warnings[warning], t.cell.Items))
	}
	if t.untried > 0 {
		t.cell.Incomplete = fmt.Sprintf("%d of %d items were not run, the first being item %s: %s",
			t.untried, t.cell.Items, t.firstUntried.ID, t.firstUntried.Error)
	} else if t.unchecked > 0 {
		t.cell.Incomplete = fmt.Sprintf("%d of %d items have yet to be checked: %v", t.unchecked, t.cell.Items, t.firstUnchecked)
	}
}
