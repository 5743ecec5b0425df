package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/trace"
)

// An attempt is what came of one item.
type attempt struct {
	item    datasets.Item
	split   *datasets.Split // that the item is of; nil unless it is one of a run's
	stages  string          // that of its System
	outputs runners.Outputs
	failure error        // of the outputs that are missing
	trace   *trace.Trace // of the method
	checks  []checked    // by cell; nil if there are no checks
}

// Predict returns what a run would record of one output for an input, apart from scores. Under
// cross-validation, the method of the first fold answers. A failure of the item is in the record,
// so an error is one that would end a run. Predict is safe for concurrent use.
func (s *System) Predict(ctx context.Context, input datasets.Input, output string) (results.Item, error) {
	_, a := predict(ctx, s.methodOf(s.builds[0]), datasets.Item{Input: input}, "")
	if fault.EndsRun(a.failure) {
		return results.Item{}, a.failure
	}
	return a.record(output, s.Labels), nil
}

// methodOf returns a build's method, or one that fails every item if the system's rows are not prepared.
func (s *System) methodOf(b *build) runners.Method {
	if s.Unprepared == nil {
		return b.method
	}
	return runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) { return nil, s.Unprepared })
}

// predict runs a method on an item of a cell, or of none. It also returns the context that has the attempt's trace.
func predict(ctx context.Context, method runners.Method, item datasets.Item, cell string) (context.Context, *attempt) {
	a := &attempt{item: item}
	ctx, a.trace = trace.Start(ctx)
	a.trace.Cell = cell
	a.outputs, a.failure = method.Predict(ctx, item.Input)
	return ctx, a
}

// attempt runs a method and then the checks on item i. Its error is one that ends the run.
func (s *System) attempt(ctx context.Context, method runners.Method, i int) (*attempt, error) {
	ctx, a := predict(ctx, method, s.Items[i], s.name)
	if fault.EndsRun(a.failure) {
		return nil, fmt.Errorf("%s: %w", s.name, a.failure)
	}
	a.split, a.stages = s.scored.file, s.stages
	s.warnOfLeaks(ctx, a)

	checks := s.buildOf(i).checks
	if len(checks) == 0 {
		return a, nil
	}
	a.checks = make([]checked, len(s.Job.Cells))
	for k, cell := range s.Job.Cells {
		var err error
		a.checks[k], err = runChecks(ctx, checks, s, a, cell.Output)
		if err != nil {
			return nil, err
		}
	}
	return a, nil
}

// warnOfLeaks notes an example or a passage that showed the method the item's reference text.
func (s *System) warnOfLeaks(ctx context.Context, a *attempt) {
	gold := &a.item.Gold
	isGold := func(e trace.Example) bool {
		return e.Answer != "" && (e.Answer == gold.Text || slices.Contains(gold.OtherTexts, e.Answer))
	}
	if slices.ContainsFunc(a.trace.Examples, isGold) {
		trace.Warn(ctx, "an example from the train split has the item's gold as its answer")
	}
	scoresText := slices.ContainsFunc(s.metrics, func(m metrics.Metric) bool { return m.Kind == metrics.Text })
	if scoresText && tasks.EvidenceLeaks(a.item, a.trace.Evidence, s.Evidence.Retrieves) {
		trace.Warn(ctx, "the evidence holds the item's reference text or a piece of it, which lifts the scores of the text")
	}
}

// calls returns the calls of the method and of the checks.
func (a *attempt) calls() []trace.Call {
	calls := slices.Clip(a.trace.Calls)
	for _, c := range a.checks {
		calls = append(calls, c.calls...)
	}
	return calls
}

// output returns one output. If it failed, the prediction has the parts that the method kept.
func (a *attempt) output(name string) (answers.Prediction, error) {
	prediction, ok := a.outputs[name]
	switch {
	case ok:
		return prediction, nil
	case a.failure == nil:
		return answers.Prediction{}, fmt.Errorf("the method gave no output named %q", name)
	}
	return runners.Kept(a.failure)[name], a.failure
}

// record returns the stored form of one output, as yet without checks and scores.
func (a *attempt) record(output string, labels []string) results.Item {
	prediction, failure := a.output(output)
	prediction, flaw := wellFormed(prediction, labels)
	prediction.Ranking = a.item.Input.Corpus.MergeCopies(prediction.Ranking)
	read := a.trace.Evidence
	if flaw != nil || models.StatusOf(failure) == models.ProgramError {
		read = nil // it must not stand in for evidence that the method got wrong, or might have given
	}
	if a.split != nil {
		prediction = a.split.WithEvidence(prediction, read)
	}
	err := cmp.Or(failure, flaw)
	record := results.Item{
		ID: a.item.Input.ID, Input: a.item.Input.Text, Gold: a.item.Gold, Prediction: prediction,
		Fields: a.item.Input.Fields.Texts(), SliceValues: a.item.Slices.Lists(),
		Examples: a.trace.Examples, Evidence: a.trace.Evidence, Steps: a.trace.CallsOf(output),
		Notes: a.trace.Notes, Counts: a.trace.Counts, Warnings: a.trace.Warnings,
		Status: string(models.StatusOf(err)),
	}
	if a.split != nil {
		record.Source = documentSource{a.item.Input.Corpus, a.item.Input.Evidence, a.stages}
	}
	if calls := record.Steps; len(calls) > 0 {
		record.Reply = calls[len(calls)-1].Reply
	}
	if err != nil {
		record.Error = err.Error()
	}
	return record
}
