// Package scoring scores prediction files that were made anywhere.
//
// Each file is a system whose answers are read and not computed. Its items go through
// the same loop and the same cell writer as those of a run, so its cell can be
// compared with a run's, and stored results have one form.
package scoring

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/claimgrid/claimgrid/components"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/settings"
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
	Sheet       string   // the sheet of those that are workbooks
	Order       string   // "rank" or "score": the column that orders a run, whatever the other one says

	Metrics         []string // if empty, the task's defaults
	Seed, Resamples int

	// Out, if set, is a results folder to store the cells in, as a run does.
	Out string

	// Each, if set, is given every item with its scores: one at a time, file by file, and in the gold's order.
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

// Score returns a summary with a cell for each prediction file, in order.
func Score(ctx context.Context, registry *components.Registry, options Options) (*results.Summary, error) {
	orders := predictions.OrderKey().Choices
	if options.Order != "" && !slices.Contains(orders, options.Order) {
		return nil, fault.Inputf("--order: %w", suggest.Unknown("order", options.Order, orders))
	}
	gold, err := readGold(registry, options)
	if err != nil {
		return nil, err
	}
	if err := gold.split.SliceFault; err != nil {
		return nil, err
	}
	summary := &results.Summary{
		Format: results.Format, Name: "score", Task: string(gold.task.Task), Seed: options.Seed, Resamples: options.Resamples,
	}
	summary.Warn(results.WarningsOf(results.DataWarning, gold.split.Warnings...)...)
	for _, metric := range gold.metrics {
		summary.Metrics = append(summary.Metrics, metric.Name)
	}
	var folder *folders.Folder
	if options.Out != "" {
		folder, err = openOut(options.Out)
		if err != nil {
			return nil, err
		}
		defer folder.Close()
	}
	for i, name := range systemNames(options.Predictions) {
		file := predictionFile{system: name, path: options.Predictions[i], gold: gold, options: options}
		cell, err := file.score(ctx, folder)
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

// openOut opens a results folder for scored files. It refuses that of a run,
// whose cells took calls to make and would be displaced.
func openOut(dir string) (*folders.Folder, error) {
	config, err := os.Stat(filepath.Join(dir, folders.ConfigFile))
	if err == nil && config.Size() > 0 {
		return nil, fault.Inputf("%s holds a run or a config: give --out a folder of its own, and name both to compare", dir)
	}
	return folders.LockForRun(dir)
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
