package experiments

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A check is a [checks] table that is ready to score predictions.
type check struct {
	name  string
	score runners.Check
}

// A review is what the checks made of one output.
type review struct {
	scores   map[string]float64
	calls    []trace.Call
	warnings []string
	pending  error // of a check whose reply has yet to come
}

func (e *Experiment) isCheck(name string) bool { return e.config.Checks[name] != nil }

func (e *Experiment) readChecks() error {
	for _, name := range slices.Sorted(maps.Keys(e.config.Checks)) {
		spec, err := e.readCheck(name)
		if err != nil {
			return fmt.Errorf("%s.%s: %w", grid.Checks, name, err)
		}
		spec.Name, e.checks = name, append(e.checks, spec)
	}
	return nil
}

func (e *Experiment) readCheck(name string) (*settings.Spec, error) {
	if !slices.Contains(tasks.MetricKinds(e.task), metrics.Text) {
		return nil, fmt.Errorf("a check scores a text, which the task %s does not predict", e.task)
	}
	if _, err := metrics.Parse(e.registry.Metrics, []string{name}, metrics.Options{}); err == nil {
		return nil, fmt.Errorf("%s is the name of a metric: give the check one of its own, such as faithfulness", name)
	}
	def, table, err := choose("method", e.config.Checks[name], e.registry.Checks, checkName)
	if err != nil {
		return nil, err
	}
	return (&linker{Experiment: e}).decode(def.Name, def.Keys, table)
}

func checkName(def runners.CheckDefinition) string { return def.Name }

// buildChecks gives a pass the checks, and a metric that reads each.
func (e *Experiment) buildChecks(env runners.Env, p *pass) error {
	for _, spec := range e.checks {
		def, _ := suggest.Find("method", spec.Type, e.registry.Checks, checkName) // found when it was read
		c := check{name: spec.Name}
		err := e.files.check(spec)
		if err == nil {
			c.score, err = def.Build(env, spec)
		}
		if err != nil {
			return fmt.Errorf("%s.%s: %w", grid.Checks, spec.Name, err)
		}
		signature := spec.Name + "|method:" + spec.Type
		for _, model := range modelsOf(spec) {
			p.models, signature = append(p.models, model), signature+"|model:"+model.Text("model")
		}
		p.checks = append(p.checks, c)
		p.metrics = append(p.metrics, metrics.Metric{
			Name: c.name, Kind: metrics.Text, Signature: signature + "|settings:" + spec.Digest()[:8],
			Score: func(scored metrics.Case) float64 { return scored.Checks[c.name] },
		})
	}
	return nil
}

// review has the checks score one output of an attempt. Its error is one that ends the run.
func (p *pass) review(ctx context.Context, a attempt, output string) (review, error) {
	prediction, failure := a.output(output)
	hasText := failure == nil || prediction.Text != ""
	if len(p.checks) == 0 || !hasText && models.StatusOf(failure) != models.NotCached {
		return review{}, nil
	}
	if hasText && strings.TrimSpace(prediction.Text) == "" { // a model may well find that anything supports it
		return review{warnings: []string{"an empty text counts as 0 in every check"}}, nil
	}
	ctx, record := trace.Start(ctx)
	if !hasText { // a plan counts the calls that the missing reply will lead to
		trace.Guess(ctx)
		prediction.Text = a.source(p.method.Task) + " (" + output + ")"
	}
	r := review{scores: map[string]float64{}}
	for _, c := range p.checks {
		score, err := c.score(ctx, a.source(p.method.Task), prediction.Text)
		switch status := models.StatusOf(err); {
		case err == nil:
			r.scores[c.name] = score
		case fault.EndsRun(err):
			return r, fmt.Errorf("%s.%s: %w", grid.Checks, c.name, err)
		case !hasText:
		case !models.Answered(err):
			r.pending = fmt.Errorf("%s: %w", c.name, err)
		default:
			trace.Warn(ctx, fmt.Sprintf("%s counts as 0 where its model gave no usable answer (%s)", c.name, status))
		}
	}
	r.calls, r.warnings = record.Calls, record.Warnings
	return r, nil
}

// source returns the text that a prediction must be faithful to: a
// justification's evidence, or else the input.
func (a attempt) source(task datasets.Task) string {
	if task != datasets.Justify {
		return a.item.Input.Text
	}
	var texts []string
	for _, passage := range a.trace.Evidence {
		texts = lists.AppendNew(texts, passage.Text)
	}
	return strings.Join(texts, "\n")
}
