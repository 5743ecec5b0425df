package datasets

import (
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func tableFormat() Format {
	return Format{
		Name:      "table",
		Help:      "any CSV, TSV, JSON Lines, Parquet or xlsx file, with a map of its columns and labels",
		Tasks:     []Task{Classify, Verify, Normalize, Justify, Retrieve},
		Keys:      labelKeys(corpusKeys(false)...),
		SplitKeys: []settings.Key{qrelsKey(), SheetKey("qrels")},
		Read:      func(task Task, spec *settings.Spec) (*Split, error) { return readTable(ShapeOf(task), spec) },
		ReadShape: readTable,
	}
}

// readTable looks for the columns that the config does not name under their common names.
func readTable(shape Shape, spec *settings.Spec) (*Split, error) {
	l := layout{
		id:          records.Named("id", "_id"),
		text:        records.Named("text", "claim", "statement", "sentence", "post", "query", "input"),
		evidence:    records.Named(shape.Columns.Evidence...),
		commonNames: true,
	}
	if shape.Columns.Input != nil {
		l.text = records.Named(shape.Columns.Input...)
	}
	if shape.Label {
		l.label = records.Named("label", "verdict", "class", "class_label", "stance", "gold_label")
	}
	if len(shape.Columns.Label) > 0 {
		l.label = records.Named(shape.Columns.Label...)
	}
	if shape.Text {
		usual := records.Named("target", "reference", "references", "gold", "ground_truth", "ground_truth_claim")
		l.target = usual.Or(records.Named(shape.Columns.Reference...))
	}
	if shape.OnlyRanks() {
		l.id = l.id.Or(records.Named("qid", "query_id"))
	}
	split, err := l.readShape(shape, spec)
	if err != nil {
		return nil, err
	}
	if shape.OnlyRanks() && !spec.Has("corpus") {
		split.ScoreOnly = spec.Source("path").Name + " has nothing to search: name the documents with the key corpus"
	}
	if err := attachCorpus(split, spec); err != nil {
		return nil, err
	}
	return split, attachQrels(split, shape, spec)
}
