// Package answerfile holds the method "predictions", whose answers were made elsewhere and stand in a file.
//
// Pairing a file's rows with the items takes their gold, which no method may see. So whoever holds the
// gold calls Read, and the method is lent the File, which has the answers alone.
package answerfile

import (
	"context"
	"fmt"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/predictions"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/internal/threshold"
	"github.com/claimgrid/claimgrid/settings"
)

// unusable is the status of an item for which a file has no usable prediction.
const unusable models.Status = "missing-or-unreadable"

// Definition returns the method "predictions" of a task.
func Definition(task datasets.Task) runners.Definition {
	encoding := datasets.EncodingKey()
	encoding.Help = "the encoding of the file, such as windows-1250, if it is not the dataset's; a byte-order mark wins"
	definition := runners.Definition{
		Task: task,
		Name: "predictions",
		Help: "answers made elsewhere, read from a file as `claimgrid score` reads it",
		Keys: []settings.Key{
			{
				Name: "path", Kind: settings.File, Required: true, OfSplit: settings.EvaluatedSplit, Own: true, Answers: true,
				Help: "the answers for one split of one dataset; {split}, {language} and {dataset} are replaced",
			},
			{Name: "column", Kind: settings.Text, Help: "the column that holds the predictions, if its name is not a usual one"},
			predictions.OrderKey(), encoding, datasets.SheetKey("path"),
		},
		Build: func(env runners.Env, spec *settings.Spec) (runners.Method, error) { return env.Answers(spec) },
	}
	if task == datasets.Classify {
		return threshold.Add(definition, threshold.Never)
	}
	return definition
}

// A File is a method that answers with the rows of a prediction file.
type File struct {
	Name     string
	Warnings []string // each names its file

	paired *predictions.Paired
	places map[string]int        // of the rows, by the id of their item
	has    map[metrics.Kind]bool // the parts that some row has

	hasProbabilities bool
}

// Read reads a prediction file and pairs it with the items of gold.
func Read(path string, shape datasets.Shape, gold *datasets.Split, options predictions.Options) (*File, error) {
	read, err := predictions.Pair(path, shape, gold, options)
	if err != nil {
		return nil, err
	}
	f := &File{Name: options.Name, Warnings: read.Warnings, paired: read, places: make(map[string]int, len(read.Rows))}
	for i, row := range read.Rows {
		f.places[gold.Items[i].Input.ID] = i
		f.hasProbabilities = f.hasProbabilities || len(row.Probabilities) > 0
		if f.has == nil && row.Failure == "" { // a row that has not failed has every part that the file has
			f.has = map[metrics.Kind]bool{metrics.Text: row.Text != "", metrics.Label: row.Label != ""}
		}
	}
	return f, nil
}

// Predict returns the file's answer for an item. A row that is missing or of no use is a failure, and keeps its usable parts.
func (f *File) Predict(_ context.Context, input datasets.Input) (runners.Outputs, error) {
	i, ok := f.places[input.ID]
	if !ok {
		return nil, models.Failf(unusable, "the item is not of the split that %s was made for", f.Name)
	}
	ranking, err := f.paired.Ranking(i)
	row := f.paired.Rows[i]
	row.Ranking = ranking
	switch {
	case err != nil:
		return nil, err
	case row.Failure != "":
		return nil, runners.Keep(models.Failf(unusable, "%s", row.Failure), runners.One(row.Prediction))
	}
	return runners.One(row.Prediction), nil
}

// Answers reports whether the file has any part of an answer for an item.
func (f *File) Answers(item datasets.Item) bool {
	row, ranks := f.rowOf(item)
	return row.Text != "" || row.Label != "" || ranks || len(row.Documents)+len(row.Questions) > 0
}

// rowOf returns an item's row without its ranking, and whether it has one. The row is empty for an item of another split.
func (f *File) rowOf(item datasets.Item) (row predictions.Row, ranks bool) {
	i, ok := f.places[item.Input.ID]
	if !ok {
		return predictions.Row{}, false
	}
	return f.paired.Rows[i], f.paired.HasRanking(i)
}

// CopiesGold reports whether the file has the gold text of all the items, or else, having no texts, all their gold labels.
func (f *File) CopiesGold(items []datasets.Item) bool {
	for _, item := range items {
		row, _ := f.rowOf(item)
		if row.Text != item.Gold.Text && f.has[metrics.Text] || row.Label != item.Gold.Label && !f.has[metrics.Text] {
			return false
		}
	}
	return f.has[metrics.Text] || f.has[metrics.Label]
}

// CheckMetric refuses a metric that reads a part which the file has no column for,
// as when a file of justifications holds only verdicts.
func (f *File) CheckMetric(metric metrics.Metric) error {
	if metric.ReadsProbabilities && !f.hasProbabilities {
		return fmt.Errorf(`%s: %s scores probabilities, and no row has usable ones: give a column p_LABEL for each label, or "probabilities"`,
			f.Name, metric.Name)
	}
	if has, known := f.has[metric.Kind]; has || !known {
		return nil
	}
	column := "prediction"
	if metric.Kind == metrics.Label {
		column = "predicted_label"
	}
	return fmt.Errorf("%s: %s scores a %s, and no column is read as one: call it %q", f.Name, metric.Name, metric.Kind, column)
}
