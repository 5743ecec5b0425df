package scoring

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/experiments"
	"github.com/claimgrid/claimgrid/experiments/internal/cells"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/inorder"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/answerfile"
)

// A predictionFile is a system whose answers stand in a file.
type predictionFile struct {
	system, path string
	gold         *gold
	options      Options
}

// score makes the file's cell, and stores it if there is a folder.
func (f predictionFile) score(ctx context.Context, folder *folders.Folder) (results.Cell, error) {
	method, err := f.read()
	if err != nil {
		return results.Cell{}, err
	}
	cell := f.cell()
	cell.Warn(results.WarningsOf(results.DataWarning, method.Warnings...)...)
	items := f.gold.split.Items
	writer := cells.NewWriter(cell, len(items), cells.Options{
		Metrics: f.gold.metrics, Seed: f.options.Seed, Resamples: f.options.Resamples, Folder: folder, Ranked: f.gold.task.OnlyRanks(),
	})
	batch := inorder.Batch[cells.Scored]{
		Items: len(items),
		Work: func(ctx context.Context, i int) (cells.Scored, error) {
			outputs, failure := method.Predict(ctx, items[i].Input)
			if fault.EndsRun(failure) {
				return cells.Scored{}, failure
			}
			answered := runners.MethodFunc(func(context.Context, datasets.Input) (runners.Outputs, error) { return outputs, failure })
			return writer.Score(i, experiments.Record(ctx, answered, items[i], cell.Labels), cells.Checks{})
		},
		Keep: func(_ int, scored cells.Scored) error {
			if f.options.Each != nil {
				if err := f.options.Each(Item{f.system, folders.Abridged(scored.Item)}); err != nil {
					return err
				}
			}
			return writer.Add(scored)
		},
	}
	if err := inorder.Run(ctx, runtime.GOMAXPROCS(0), slices.Values([]inorder.Batch[cells.Scored]{batch})); err != nil {
		return results.Cell{}, err
	}
	return writer.Finish()
}

// read returns the method that answers from the file. It refuses a file that the metrics cannot score.
func (f predictionFile) read() (*answerfile.File, error) {
	method, err := answerfile.Read(f.path, f.gold.task.Shape, f.gold.split, predictions.Options{
		Name: f.path, Column: f.options.Column, Encoding: f.encoding(), Order: f.options.Order, Sheet: f.options.Sheet,
	})
	if err != nil {
		return nil, err
	}
	for _, metric := range f.gold.metrics {
		if err := method.CheckMetric(metric); err != nil {
			return nil, fault.Inputf("%w, or choose others with --metrics", err)
		}
	}
	return method, f.gold.checkCovered()
}

// encoding is that of the gold, unless the options name one.
func (f predictionFile) encoding() string {
	return cmp.Or(f.options.Encoding, f.gold.spec.Text("encoding"))
}
