package scoring

import (
	"path/filepath"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/slug"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/stages"
)

// Scored files have no config, so each cell's settings say how it was made.
// This file writes those settings, and reads them back.

// The settings that describe the gold file.
const (
	formatParam   = "format"
	goldParam     = "gold"
	checksumParam = "gold_sha256"
)

// cell returns the file's cell with its names and settings.
func (f predictionFile) cell() results.Cell {
	cell := results.Cell{
		ID: f.cellID(), Dataset: filepath.Base(f.options.Gold), Language: f.options.Language, System: f.system,
		Params: f.params(), Labels: f.gold.split.Labels, Depth: f.gold.depth,
	}
	if datasets.MergesDuplicates(f.gold.spec) {
		cell.MarkMerged()
	}
	return cell
}

func (f predictionFile) cellID() string {
	parts := []any{f.gold.spec.Digest(), f.gold.task.Task, f.system, f.options.Column}
	if f.options.Order != "" {
		parts = append(parts, f.options.Order)
	}
	if f.options.Sheet != "" {
		parts = append(parts, "sheet "+f.options.Sheet)
	}
	key := stages.NewKey("score", parts...)
	return slug.Make(f.system, "predictions") + "-" + string(key[len(key)-8:])
}

func (f predictionFile) params() map[string]any {
	spec := f.gold.spec
	params := map[string]any{formatParam: spec.Type, results.PredictionsParam: f.path}
	if f.options.Column != "" {
		params[results.ColumnParam] = f.options.Column
	}
	if f.options.Order != "" {
		params["order"] = f.options.Order
	}
	if f.options.Sheet != "" {
		params["pred_sheet"] = f.options.Sheet
	}
	if f.encoding() != spec.Text("encoding") {
		params["pred_encoding"] = f.encoding()
	}
	for key, value := range spec.All() {
		if source, ok := value.(settings.Source); ok {
			value = source.Name
		}
		params[key.Name] = value
	}
	delete(params, "path")
	params[goldParam], params[checksumParam] = spec.Source("path").Name, spec.Source("path").SHA256
	return params
}

// A GoldFile is the file that a prediction file was scored against.
type GoldFile struct {
	Format, Name, SHA256 string
}

// GoldOf returns the gold file of one of a summary's cells. It reports false unless Score made that summary.
func GoldOf(summary *results.Summary, cell results.Cell) (GoldFile, bool) {
	// A method may have a key of this name too, but a run has a provenance.
	name, ok := cell.Params[goldParam].(string)
	if !ok || summary.Provenance != nil {
		return GoldFile{}, false
	}
	format, _ := cell.Params[formatParam].(string)
	checksum, _ := cell.Params[checksumParam].(string)
	return GoldFile{Format: format, Name: name, SHA256: checksum}, true
}
