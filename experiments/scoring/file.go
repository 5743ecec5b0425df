package scoring

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/experiments/internal/cells"
	"github.com/claimgrid/claimgrid/experiments/internal/inorder"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// A predictionFile is a system whose answers stand in a file.
type predictionFile struct {
	system, path string
	gold         *gold
	options      Options
}

// unusable is the status of an item for which a file has no usable prediction.
const unusable = "missing-or-unreadable"

// score makes the file's cell, and stores it if there is a folder.
func (f predictionFile) score(ctx context.Context, folder *folders.Folder) (results.Cell, error) {
	read, err := f.read()
	if err != nil {
		return results.Cell{}, err
	}
	cell := f.cell()
	cell.Warn(results.WarningsOf(results.DataWarning, read.Warnings...)...)
	items := f.gold.split.Items
	writer := cells.NewWriter(cell, len(items), cells.Options{
		Metrics: f.gold.metrics, Seed: f.options.Seed, Resamples: f.options.Resamples, Folder: folder, Ranked: f.gold.task.OnlyRanks(),
	})
	batch := inorder.Batch[cells.Scored]{
		Items: len(items),
		Work: func(_ context.Context, i int) (cells.Scored, error) {
			return writer.Score(i, record(items[i], read.Rows[i]), cells.Checks{})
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

// read returns the file's answer for each gold item. It refuses a file that the metrics cannot score.
func (f predictionFile) read() (*predictions.File, error) {
	read, err := predictions.Read(f.path, f.gold.task.Shape, f.gold.split, predictions.Options{
		Column: f.options.Column, Encoding: f.encoding(), Order: f.options.Order,
	})
	if err != nil {
		return nil, err
	}
	if err := f.checkParts(read.Rows); err != nil {
		return nil, err
	}
	return read, f.gold.checkCovered()
}

// encoding is that of the gold, unless the options name one.
func (f predictionFile) encoding() string {
	return cmp.Or(f.options.Encoding, f.gold.spec.Text("encoding"))
}

// checkParts refuses a metric that reads a part which the file has no column for,
// as when a file of justifications holds only verdicts.
func (f predictionFile) checkParts(rows []predictions.Row) error {
	// A row that has not failed has every part that the file has.
	whole := slices.IndexFunc(rows, func(row predictions.Row) bool { return row.Failure == "" })
	if whole < 0 {
		return nil
	}
	for _, metric := range f.gold.metrics {
		var column string
		switch {
		case metric.Kind == metrics.Text && rows[whole].Text == "":
			column = "prediction"
		case metric.Kind == metrics.Label && rows[whole].Label == "":
			column = "predicted_label"
		default:
			continue
		}
		return fault.Inputf("%s: %s scores a %s, and no column is read as one: call it %q, or choose others with --metrics",
			f.path, metric.Name, metric.Kind, column)
	}
	return nil
}

// record returns the stored form of one answer, as yet without scores.
func record(item datasets.Item, row predictions.Row) results.Item {
	status := string(models.OK)
	if row.Failure != "" {
		status = unusable
	}
	return results.Item{
		ID: item.Input.ID, Input: item.Input.Text, Prediction: row.Prediction, Gold: item.Gold, Status: status, Error: row.Failure,
	}
}
