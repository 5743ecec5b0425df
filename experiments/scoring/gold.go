package scoring

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
)

// gold is what all prediction files are scored against.
type gold struct {
	task    datasets.Task
	spec    *settings.Spec
	split   *datasets.Split
	metrics []metrics.Metric
	depth   int // the most documents that an official file ranks, or 0
}

func readGold(registry *components.Registry, options Options) (*gold, error) {
	format, err := registry.Format(options.Format)
	if err != nil {
		return nil, fault.Inputf("--format: %w", err)
	}
	// The names are read before the data, for their kinds, and again once the labels are known.
	asked, err := metrics.Parse(registry.Metrics, options.Metrics, metrics.Options{})
	if err != nil {
		return nil, fault.Inputf("--metrics: %w", err)
	}
	g := &gold{depth: format.Depth}
	if g.task, err = chooseTask(format, options.Task, asked); err != nil {
		return nil, fault.Input(err)
	}
	if g.spec, err = decode(format, options); err != nil {
		return nil, fault.Input(err)
	}
	if g.split, err = format.Read(g.task, g.spec); err != nil {
		return nil, err
	}
	if !g.split.HasGold {
		return nil, g.nothingToScore()
	}
	names := options.Metrics
	if len(names) == 0 {
		names = tasks.MetricsFor(g.task, g.split.Labels, g.split.Items)
	}
	known := metrics.Options{Labels: g.split.Labels, Language: options.Language, Depth: g.depth}
	if g.metrics, err = metrics.Parse(registry.Metrics, names, known); err != nil {
		return nil, fault.Inputf("--metrics: %w", err)
	}
	return g, nil
}

// chooseTask returns the named task, or else one of the format's that predicts
// all that the metrics read: the first whose main output is read, or the first.
func chooseTask(format datasets.Format, named string, asked []metrics.Metric) (datasets.Task, error) {
	var names []string
	var fallback datasets.Task
	var misfit error
	for _, task := range format.Tasks {
		if names = append(names, string(task)); named != "" && named != string(task) {
			continue
		}
		kinds := tasks.MetricKinds(task)
		if kinds == nil || len(asked) == 0 {
			return task, nil
		}
		if i := slices.IndexFunc(asked, func(m metrics.Metric) bool { return !slices.Contains(kinds, m.Kind) }); i >= 0 {
			misfit = cmp.Or(misfit, fmt.Errorf("--metrics: %s scores a %s, which the task %s does not predict", asked[i].Name, asked[i].Kind, task))
		} else if slices.ContainsFunc(asked, func(m metrics.Metric) bool { return m.Kind == kinds[0] }) {
			return task, nil
		} else {
			fallback = cmp.Or(fallback, task)
		}
	}
	switch {
	case fallback != "":
		return fallback, nil
	case misfit != nil:
		return "", misfit
	}
	return "", fmt.Errorf("--task: for the format %s: %w", format.Name, suggest.Unknown("task", named, names))
}

func decode(format datasets.Format, options Options) (*settings.Spec, error) {
	source, err := settings.FileSource(options.Gold)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--gold: there is no file %s", options.Gold)
	} else if err != nil {
		return nil, fmt.Errorf("--gold: %w", err)
	}
	table := grid.Table{"path": source}
	if options.Language != "" {
		table["language"] = options.Language
	}
	if options.Encoding != "" {
		table["encoding"] = options.Encoding
	}
	for _, assignment := range options.Set {
		key, value, err := settings.ParseAssignment(assignment)
		if err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
		top, _, _ := strings.Cut(key, ".")
		if flag, ok := map[string]string{"path": "--gold", "language": "--language"}[top]; ok {
			return nil, fmt.Errorf("--set %s: use %s", key, flag)
		}
		table = grid.With(table, key, value)
	}
	spec, err := settings.Decode(format.Name, format.AllKeys(), table, nil)
	if err != nil {
		return nil, fmt.Errorf("format %s, whose keys are given with --set KEY=VALUE: %w", format.Name, err)
	}
	return spec, nil
}

func (g *gold) nothingToScore() error {
	name := g.spec.Source("path").Name
	switch {
	case g.split.HasGold:
		return fault.Inputf("no item of %s has the gold that these metrics need: choose others with --metrics", name)
	case g.task == datasets.Retrieve:
		return fault.Inputf("%s has no relevance judgments: if they are in a file of their own, use --format trec --gold QRELS", name)
	}
	return fault.Inputf("%s has no gold for the task %s: is it a test file, whose answers are withheld?", name, g.task)
}

// predictionEncoding is the gold's, unless the options name one.
func (g *gold) predictionEncoding(options Options) string {
	return cmp.Or(options.Encoding, g.spec.Text("encoding"))
}

// params returns the effective settings of the cell of one prediction file.
func (g *gold) params(path string, options Options) map[string]any {
	params := map[string]any{"format": g.spec.Type, "pred": path}
	if options.Column != "" {
		params["column"] = options.Column
	}
	if options.Order != "" {
		params["order"] = options.Order
	}
	if encoding := g.predictionEncoding(options); encoding != g.spec.Text("encoding") {
		params["pred_encoding"] = encoding
	}
	for key, value := range g.spec.All() {
		if source, ok := value.(settings.Source); ok {
			value = source.Name
		}
		params[key.Name] = value
	}
	params["gold"], params["gold_sha256"] = params["path"], g.spec.Source("path").SHA256
	delete(params, "path")
	return params
}
