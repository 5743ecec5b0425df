package components_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/normalize"
	"github.com/claimgrid/claimgrid/runners/tasks"
)

func TestEveryBuiltInTaskHasItsBaselinesAndMetrics(t *testing.T) {
	registry := components.Builtins()
	for _, task := range registry.Tasks {
		for _, name := range []string{task.BaselineFor(false), task.BaselineFor(true)} {
			if !slices.ContainsFunc(registry.MethodsOf(task), func(method runners.Definition) bool { return method.Name == name }) {
				t.Errorf("%s has no method %q", task.Task, name)
			}
		}
		defaults, err := metrics.Parse(registry.Metrics, task.Metrics, metrics.Options{})
		if err := errors.Join(err, task.CheckMetrics(defaults)); err != nil {
			t.Errorf("%s: %v", task.Task, err)
		}
	}
}

func TestAFaultyTaskIsRefused(t *testing.T) {
	registry := components.Builtins()
	registry.Methods = append(registry.Methods, runners.Definition{Task: "rowless", Name: "mine"})
	registry.Tasks = append(registry.Tasks, tasks.Definition{Shape: datasets.Shape{Task: "mute"}}, normalize.Task())
	for _, shape := range []datasets.Shape{
		{Task: "party", Label: true, Columns: datasets.Columns{Reference: []string{"party"}}},
		{Task: "gist", Text: true, Columns: datasets.Columns{Label: []string{"gist"}}},
		{Task: "rank", Ranking: true, PredictedColumns: datasets.PredictedColumns{Text: [][]string{{"best"}}}},
	} {
		registry.Tasks = append(registry.Tasks, tasks.Definition{Shape: shape})
	}
	for name, want := range map[string]string{
		"verfy":     `unknown task "verfy" (did you mean "verify"?)`,
		"rowless":   `the task "rowless" has methods but no row: append one to the registry's Tasks`,
		"mute":      `the task "mute" answers with nothing: set Text, Label or Ranking in its row`,
		"party":     `the task "party" has Columns.Reference, but answers with no text: set Text, or use Columns.Label`,
		"gist":      `the task "gist" has Columns.Label, but answers with no label: set Label, or use Columns.Reference`,
		"rank":      `the task "rank" has PredictedColumns.Text, but answers with no text: set Text, or leave them out`,
		"normalize": `the registry has 2 rows for the task "normalize": give yours a name of its own`,
	} {
		task, err := registry.Task(name)
		if err == nil || err.Error() != want || task.Task != "" {
			t.Errorf("%s: got %q, %v; want the error %s", name, task.Task, err, want)
		}
	}
}
