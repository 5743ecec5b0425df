package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments/internal/cells"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A check is a [checks] table that is ready to score predictions.
type check struct {
	method runners.CheckDefinition
	spec   *settings.Spec
	metric metrics.Metric // reads its scores
	score  runners.GoldCheck
}

// buildChecks builds the checks that can score a system.
func buildChecks(g *grid.Grid, s *System, env runners.Env) ([]check, error) {
	nameOf := func(d runners.CheckDefinition) string { return d.Name }
	var checks []check
	for _, spec := range g.Checks {
		c := check{spec: spec}
		c.method, _ = suggest.Find("method", spec.Type, g.Registry.Checks, nameOf) // the check was decoded with it
		c.metric = checkMetric(spec, c.method.Part(spec, g.Task.Shape))
		applies, err := c.canScore(s)
		if err == nil && !applies {
			continue
		}
		err = cmp.Or(err, g.Files.Check(spec))
		if err == nil {
			c.score, err = c.method.Scorer(env, spec)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", grid.Checks, spec.Name, err)
		}
		checks = append(checks, c)
	}
	return checks, nil
}

// canScore reports whether a system has what the check needs. One that reads gold is left out where a metric would be.
func (c check) canScore(s *System) (bool, error) {
	if !c.method.ReadsGold() {
		return true, checkHasSources(s)
	}
	predicts := s.Job.Method.Predicts
	if !s.scored.file.HasGold || predicts != nil && !slices.Contains(predicts(s.Job.Spec), c.metric.Kind) {
		return false, nil
	}
	if file := s.answerFiles[s.Job.Spec]; file != nil && file.CheckMetric(c.metric) != nil {
		return false, nil
	}
	kept, _, err := s.task.Scorable([]metrics.Metric{c.metric}, s.scored.Items)
	return len(kept) > 0, err
}

// checkMetric returns the metric that reads a check's scores.
func checkMetric(spec *settings.Spec, part metrics.Kind) metrics.Metric {
	signature := []string{spec.Name, "method:" + spec.Type}
	for _, model := range grid.ModelsOf(spec) {
		signature = append(signature, "model:"+model.Text("model"))
	}
	signature = append(signature, "settings:"+spec.Digest()[:8])
	return metrics.Metric{
		Name: spec.Name, Kind: part, Signature: strings.Join(signature, "|"),
		Score: func(scored metrics.Case) float64 { return scored.Checks[spec.Name] },
	}
}

// checked is what the checks made of one output.
type checked struct {
	cells.Checks
	calls    []trace.Call
	warnings []string
}

// runChecks has the checks score one output of an attempt. Its error is one that ends the run.
func runChecks(ctx context.Context, checks []check, s *System, a *attempt, output string) (checked, error) {
	given, failure := a.output(output)
	prediction, flaw := wellFormed(given, s.Labels)
	prediction.Text = given.Text // so that the calls are those that stored runs have
	scored := runners.CheckCase{Item: a.item, Prediction: prediction, Source: s.sourceOf(a.item.Input, a.trace.Evidence)}

	ctx, record := trace.Start(ctx)
	var c checked
	c.Scores = map[string]float64{}
	for _, check := range checks {
		name, part := check.spec.Name, check.metric.Kind
		outcome := metrics.Case{Prediction: prediction, Failed: failure != nil || flaw != nil && part != metrics.Text}
		if outcome.Lost(part) || !check.metric.Includes(a.item.Gold) {
			continue
		}
		if part == metrics.Text && strings.TrimSpace(prediction.Text) == "" { // a model may well find that anything supports it
			trace.Warn(ctx, "an empty text counts as 0 in every check")
			continue
		}
		score, err := check.score(ctx, scored)
		status := models.StatusOf(err)
		switch {
		case err == nil:
			c.Scores[name] = score
		case fault.EndsRun(err):
			return c, fmt.Errorf("%s.%s: %w", grid.Checks, name, err)
		case !status.Final():
			c.Pending = fmt.Errorf("%s: %w", name, err)
		case status == models.ProgramError:
			trace.Warn(ctx, fmt.Sprintf("%s counts as 0 where its program failed: %v", name, err))
		default:
			trace.Warn(ctx, fmt.Sprintf("%s counts as 0 where its model gave no usable answer (%s)", name, status))
		}
	}
	c.calls, c.warnings = record.Calls, record.Warnings
	return c, nil
}
