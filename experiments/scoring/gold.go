package scoring

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/settings"
)

// gold is what all prediction files are scored against.
type gold struct {
	task    tasks.Definition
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
	// The metrics are parsed before the data is read, for their kinds, and again once the labels are known.
	asked, err := metrics.Parse(registry.Metrics, options.Metrics, metrics.Options{})
	if err != nil {
		return nil, fault.Inputf("--metrics: %w", err)
	}
	task, err := chooseTask(registry, format, options.Task, asked)
	if err != nil {
		return nil, fault.Input(err)
	}
	spec, err := formatSettings(format, options)
	if err != nil {
		return nil, fault.Input(err)
	}
	split, err := format.Load(task.Shape, spec)
	if err != nil {
		return nil, err
	}
	name := spec.Source("path").Name
	switch {
	case !split.HasGold && task.OnlyRanks():
		return nil, fault.Inputf("%s has no relevance judgments: if they are in a file of their own, use --format trec --gold QRELS", name)
	case !split.HasGold:
		return nil, fault.Inputf("%s has no gold for the task %s%s: is it a test file, whose answers are withheld?",
			name, task.Task, split.GoldHint)
	}
	names := options.Metrics
	if len(names) == 0 {
		names = task.DefaultMetrics(format, split.Labels, split.Items)
	}
	known := metrics.Options{Labels: split.Labels, Language: options.Language, Depth: format.Depth}
	scoredBy, err := metrics.Parse(registry.Metrics, names, known)
	if err != nil {
		return nil, fault.Inputf("--metrics: %w", err)
	}
	return &gold{task: task, spec: spec, split: split, metrics: scoredBy, depth: format.Depth}, nil
}

// chooseTask returns the named task. Without a name it chooses among the format's tasks that predict
// all that the metrics read: the first whose main answer is read, or else simply the first.
func chooseTask(registry *components.Registry, format datasets.Format, name string, asked []metrics.Metric) (tasks.Definition, error) {
	first, err := registry.TaskOfFormat(format, name)
	if err != nil {
		return first, fmt.Errorf("--task: %w", err)
	}
	candidates := []tasks.Definition{first}
	if name == "" {
		candidates = registry.TasksOf(format)
	}
	candidates = slices.DeleteFunc(candidates, func(task tasks.Definition) bool { return task.CheckMetrics(asked) != nil })
	if len(candidates) == 0 {
		return first, fmt.Errorf("--metrics: %w", first.CheckMetrics(asked))
	}
	for _, task := range candidates {
		if slices.ContainsFunc(asked, func(m metrics.Metric) bool { return m.Kind == task.Main() }) {
			return task, nil
		}
	}
	return candidates[0], nil
}

// formatSettings returns the settings with which the format reads the gold file.
func formatSettings(format datasets.Format, options Options) (*settings.Spec, error) {
	source, err := settings.FileSource(options.Gold)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--gold: there is no file %s", options.Gold)
	}
	if err != nil {
		return nil, fmt.Errorf("--gold: %w", err)
	}
	table, err := grid.FormatTable(format, options.Set, map[string]string{"path": "use --gold", "language": "use --language"})
	if err != nil {
		return nil, err
	}
	table["path"] = source
	if options.Language != "" {
		table["language"] = options.Language
	}
	if options.Encoding != "" && table["encoding"] == nil {
		table["encoding"] = options.Encoding
	}
	spec, err := settings.Decode(format.Name, format.AllKeys(), table, nil)
	if err != nil {
		return nil, fmt.Errorf("format %s, whose keys are given with --set KEY=VALUE: %w", format.Name, err)
	}
	return spec, nil
}

// checkCovered refuses gold of which no metric can score any item.
func (g *gold) checkCovered() error {
	for _, metric := range g.metrics {
		if slices.ContainsFunc(g.split.Items, func(item datasets.Item) bool { return metric.Includes(item.Gold) }) {
			return nil
		}
	}
	return fault.Inputf("no item of %s has the gold that these metrics need: choose others with --metrics", g.spec.Source("path").Name)
}
