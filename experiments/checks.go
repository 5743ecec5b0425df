package experiments

import (
	"context"
	"fmt"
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
	score  runners.Check
}

func buildChecks(g *grid.Grid, env runners.Env) ([]check, error) {
	nameOf := func(d runners.CheckDefinition) string { return d.Name }
	var checks []check
	for _, spec := range g.Checks {
		c := check{spec: spec}
		c.method, _ = suggest.Find("method", spec.Type, g.Registry.Checks, nameOf) // the check was decoded with it
		err := g.Files.Check(spec)
		if err == nil {
			c.score, err = c.method.Build(env, spec)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", grid.Checks, spec.Name, err)
		}
		checks = append(checks, c)
	}
	return checks, nil
}

// checkMetrics returns, for each check, a metric that reads its scores.
func checkMetrics(checks []*settings.Spec) []metrics.Metric {
	var list []metrics.Metric
	for _, spec := range checks {
		signature := []string{spec.Name, "method:" + spec.Type}
		for _, model := range grid.ModelsOf(spec) {
			signature = append(signature, "model:"+model.Text("model"))
		}
		signature = append(signature, "settings:"+spec.Digest()[:8])
		list = append(list, metrics.Metric{
			Name: spec.Name, Kind: metrics.Text, Signature: strings.Join(signature, "|"),
			Score: func(scored metrics.Case) float64 { return scored.Checks[spec.Name] },
		})
	}
	return list
}

// checked is what the checks made of one output.
type checked struct {
	cells.Checks
	calls    []trace.Call
	warnings []string
}

// runChecks has the checks score a text against its source. Its error is one that ends the run.
func runChecks(ctx context.Context, checks []check, source, text string) (checked, error) {
	if strings.TrimSpace(text) == "" { // a model may well find that anything supports it
		return checked{warnings: []string{"an empty text counts as 0 in every check"}}, nil
	}
	ctx, record := trace.Start(ctx)
	var c checked
	c.Scores = map[string]float64{}
	for _, check := range checks {
		name := check.spec.Name
		score, err := check.score(ctx, source, text)
		status := models.StatusOf(err)
		switch {
		case err == nil:
			c.Scores[name] = score
		case fault.EndsRun(err):
			return c, fmt.Errorf("%s.%s: %w", grid.Checks, name, err)
		case !status.Final():
			c.Pending = fmt.Errorf("%s: %w", name, err)
		default:
			trace.Warn(ctx, fmt.Sprintf("%s counts as 0 where its model gave no usable answer (%s)", name, status))
		}
	}
	c.calls, c.warnings = record.Calls, record.Warnings
	return c, nil
}
