package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/owncalls"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/trace"
)

// An attempt is what came of one item.
type attempt struct {
	item    datasets.Item
	outputs runners.Outputs
	trace   *trace.Trace
	failure error // of the outputs that are missing

	steps   []trace.Call     // the method's own; the trace has the checks' calls too
	own     *owncalls.Record // which of them each output rests on
	reviews []review         // by cell
}

// attempt runs the method on item i. Its error is one that ends the run.
func (p *pass) attempt(ctx context.Context, i int) (attempt, error) {
	a := attempt{item: p.items[i]}
	ctx, a.trace = trace.Start(ctx)
	ctx, a.own = owncalls.Start(ctx)
	a.outputs, a.failure = p.runner.Predict(ctx, a.item.Input)
	if fault.EndsRun(a.failure) {
		return a, fmt.Errorf("%s: %w", p.cells[0].Name(), a.failure)
	}
	isGold := func(e trace.Example) bool {
		return e.Answer != "" && (e.Answer == a.item.Gold.Text || slices.Contains(a.item.Gold.OtherTexts, e.Answer))
	}
	if slices.ContainsFunc(a.trace.Examples, isGold) {
		trace.Warn(ctx, "an example from the train split has the item's gold as its answer")
	}
	p.warnOfLeak(ctx, a.item, a.trace.Evidence)
	a.steps = slices.Clip(a.trace.Calls)
	for _, cell := range p.cells {
		r, err := p.review(ctx, a, cell.Output)
		if err != nil {
			return a, err
		}
		a.reviews = append(a.reviews, r)
		trace.AddCalls(ctx, r.calls...)
	}
	return a, nil
}

// output returns one output. If it failed, the prediction has the parts that the method kept.
func (a attempt) output(name string) (answers.Prediction, error) {
	prediction, ok := a.outputs[name]
	switch {
	case ok:
		return prediction, nil
	case a.failure == nil:
		return answers.Prediction{}, fmt.Errorf("the method gave no output named %q", name)
	}
	return runners.Kept(a.failure)[name], a.failure
}

// record returns the stored form of one output, as yet without scores.
func (a attempt) record(output string, labels []string) results.Item {
	prediction, failure := a.output(output)
	prediction, flaw := checked(prediction, labels)
	err := cmp.Or(failure, flaw)
	record := results.Item{
		ID: a.item.Input.ID, Input: a.item.Input.Text, Gold: a.item.Gold, Prediction: prediction,
		Examples: a.trace.Examples, Evidence: a.trace.Evidence, Steps: a.own.Of(output, a.steps),
		Counts: a.trace.Counts, Warnings: a.trace.Warnings,
		Status: string(models.StatusOf(err)),
	}
	if calls := record.Steps; len(calls) > 0 {
		record.Reply = calls[len(calls)-1].Reply
	}
	if err != nil {
		record.Error = err.Error()
	}
	return record
}

// checked returns a prediction in the form that metrics and files rely on,
// whoever wrote the method. A part that can't be given that form is left out,
// and the error says why.
func checked(p answers.Prediction, labels []string) (answers.Prediction, error) {
	var labelErr, textErr, rankingErr error
	if p.Label != "" && len(labels) > 0 && !slices.Contains(labels, p.Label) {
		labelErr = models.Failf(models.Unreadable, "%q is not one of the labels %s", p.Label, strings.Join(labels, ", "))
		p.Label = ""
	}
	if strings.TrimSpace(p.Text) != "" && records.IsNoValue(p.Text) { // a submitted file could not hold it as an answer
		textErr = models.Failf(models.Unreadable, "the text %q stands for a missing value", p.Text)
		p.Text = ""
	}
	p.Text = strings.ToValidUTF8(p.Text, "\uFFFD")
	p.Ranking, rankingErr = checkedRanking(p.Ranking)
	return p, cmp.Or(labelErr, textErr, rankingErr)
}

func checkedRanking(ranking []answers.Hit) ([]answers.Hit, error) {
	if len(ranking) == 0 {
		return ranking, nil
	}
	seen := idSets.Get().(map[string]struct{})
	defer idSets.Put(seen)
	clear(seen)
	for i, hit := range ranking {
		seen[hit.ID] = struct{}{}
		if len(seen) <= i {
			return nil, fmt.Errorf("the ranking has document %q twice", hit.ID)
		}
		if hit.ID == "" || math.IsNaN(hit.Score) || math.IsInf(hit.Score, 0) {
			return nil, errors.New("the ranking has a document without an id or a finite score")
		}
	}
	if !slices.IsSortedFunc(ranking, answers.Compare) {
		ranking = slices.SortedFunc(slices.Values(ranking), answers.Compare)
	}
	return ranking, nil
}

var idSets = sync.Pool{New: func() any { return map[string]struct{}{} }}
