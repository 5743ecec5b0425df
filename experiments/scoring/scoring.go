// Package scoring scores prediction files that were made anywhere, with the
// readers and metrics of a run and into the same form of summary.
package scoring

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// Options say what to score, and how.
type Options struct {
	Format, Gold string
	Task         string   // if empty, chosen by the metrics, or else the format's first
	Language     string   // of the texts
	Encoding     string   // of the predictions, and of the gold unless Set names another
	Set          []string // the format's keys, each as KEY=VALUE

	Predictions []string // a file for each cell
	Column      string   // the files' column of predictions, if its name is not a usual one
	Order       string   // "rank" or "score", if that is what orders a run whatever the other says

	Metrics         []string // if empty, the task's defaults
	Seed, Resamples int

	// Out, if set, is a results folder to store the cells in, as a run does.
	Out string

	// Each, if set, is given every item with its scores, file by file and in the gold's order.
	Each func(Item) error
}

// Inputs returns the paths that scoring may read.
func (o Options) Inputs() []string {
	paths := append([]string{o.Gold}, o.Predictions...)
	for _, assignment := range o.Set {
		_, value, _ := settings.ParseAssignment(assignment)
		if path, ok := value.(string); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// An Item is one prediction with its gold and its scores.
type Item struct {
	System string `json:"system"`
	results.Item
}

// unusable is the status of an item for which a file has no usable prediction.
const unusable = "missing-or-unreadable"

// Score returns a summary with a cell for each prediction file, in order.
func Score(ctx context.Context, registry *components.Registry, options Options) (*results.Summary, error) {
	if orders := datasets.OrderKey().Choices; options.Order != "" && !slices.Contains(orders, options.Order) {
		return nil, fault.Inputf("--order: %w", suggest.Unknown("order", options.Order, orders))
	}
	g, err := readGold(registry, options)
	if err != nil {
		return nil, err
	}
	summary := &results.Summary{
		Format: results.Format, Name: "score", Task: string(g.task),
		Seed: options.Seed, Resamples: options.Resamples, Warnings: g.split.Warnings,
	}
	for _, m := range g.metrics {
		summary.Metrics = append(summary.Metrics, m.Name)
	}
	var folder *folders.Folder
	if options.Out != "" {
		if folder, err = claim(options.Out); err != nil {
			return nil, err
		}
		defer folder.Close()
	}
	for i, system := range systemNames(options.Predictions) {
		cell, items, err := g.score(ctx, system, options.Predictions[i], options)
		for k := 0; k < len(items) && options.Each != nil && err == nil; k++ {
			err = options.Each(Item{system, folders.Abridged(items[k])})
		}
		if err == nil && folder != nil {
			err = g.store(folder, cell, items)
		}
		if err != nil {
			return nil, err
		}
		summary.Cells = append(summary.Cells, cell)
	}
	if folder != nil {
		return summary, folder.Finish(summary, folders.Recipe{})
	}
	return summary, nil
}

// systemNames names each file by its base name or, where those clash, by its path.
func systemNames(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
		if slices.ContainsFunc(paths, func(other string) bool { return other != path && filepath.Base(other) == names[i] }) {
			names[i] = path
		}
		if slices.Contains(paths[:i], path) {
			names[i] += fmt.Sprintf(" #%d", i+1)
		}
	}
	return names
}

func (g *gold) score(ctx context.Context, system, path string, options Options) (results.Cell, []results.Item, error) {
	predictions, err := datasets.ReadPredictions(path, g.task, g.split, datasets.PredictionColumn(options.Column),
		datasets.PredictionEncoding(g.predictionEncoding(options)), datasets.PredictionOrder(options.Order))
	if err != nil {
		return results.Cell{}, nil, err
	}
	if err := g.checkParts(path, predictions.Rows); err != nil {
		return results.Cell{}, nil, err
	}
	sheet := metrics.NewSheet(g.metrics, len(g.split.Items))
	scores, err := g.fill(ctx, sheet, predictions.Rows)
	if err != nil {
		return results.Cell{}, nil, err
	}
	summary := sheet.Summarize(options.Seed, options.Resamples)
	if summary.N == 0 {
		return results.Cell{}, nil, g.nothingToScore()
	}
	cell := results.Cell{
		ID:      slug.Make(system, "predictions") + "-" + g.hash(system, options),
		Dataset: filepath.Base(options.Gold), Language: options.Language, System: system, Params: g.params(path, options),
		Labels: g.split.Labels, Depth: g.depth, N: summary.N, Items: len(scores), Metrics: summary.Estimates, Statuses: map[string]int{},
		Warnings: slices.Concat(predictions.Warnings, summary.Warnings),
	}
	items := make([]results.Item, len(scores))
	for i, row := range predictions.Rows {
		if row.Failure != "" {
			cell.Failed++
			cell.Statuses[unusable]++
		}
		items[i] = record(g.split.Items[i], row, scores[i])
	}
	return cell, items, nil
}

// checkParts refuses a metric that reads a part which the file has no column for,
// as when a file of justifications holds only verdicts.
func (g *gold) checkParts(path string, rows []datasets.PredictionRow) error {
	for _, row := range rows {
		if row.Failure != "" {
			continue
		}
		lacks := map[metrics.Kind]bool{metrics.Text: row.Text == "", metrics.Label: row.Label == ""}
		if i := slices.IndexFunc(g.metrics, func(m metrics.Metric) bool { return lacks[m.Kind] }); i >= 0 {
			m := g.metrics[i]
			return fault.Inputf("%s: %s scores a %s, and no column is read as one: call it %q, or choose others with --metrics",
				path, m.Name, m.Kind, columnFor(m.Kind))
		}
		break // a row that has not failed has every part that the file has
	}
	return nil
}

func columnFor(kind metrics.Kind) string {
	if kind == metrics.Label {
		return "predicted_label"
	}
	return "prediction"
}

// fill scores the rows on every processor, and returns their scores.
func (g *gold) fill(ctx context.Context, sheet *metrics.Sheet, rows []datasets.PredictionRow) ([]map[string]float64, error) {
	const batch = 64
	scores := make([]map[string]float64, len(rows))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for from := 0; from < len(rows); from += batch {
		group.Go(func() error {
			for i := from; i < min(from+batch, len(rows)) && ctx.Err() == nil; i++ {
				scores[i] = sheet.Score(i, metrics.Case{Gold: g.split.Items[i].Gold, Prediction: rows[i].Prediction, Failed: rows[i].Failure != ""})
			}
			return ctx.Err()
		})
	}
	return scores, group.Wait()
}

func record(item datasets.Item, row datasets.PredictionRow, scores map[string]float64) results.Item {
	r := results.Item{
		ID: item.Input.ID, Input: item.Input.Text, Prediction: row.Prediction, Gold: item.Gold,
		Status: string(models.OK), Error: row.Failure, Scores: scores,
	}
	if row.Failure != "" {
		r.Status = unusable
	}
	return r
}

func (g *gold) hash(system string, options Options) string {
	parts := []any{g.spec.Digest(), g.task, system, options.Column}
	if options.Order != "" {
		parts = append(parts, options.Order)
	}
	key := stages.NewKey("score", parts...)
	return string(key[len(key)-8:])
}
