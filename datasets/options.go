package datasets

import (
	"cmp"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/settings"
)

// A PredictionOption settles what a prediction file or a run leaves open. An
// option with an empty value changes nothing.
type PredictionOption func(*predictionOptions)

type predictionOptions struct{ name, column, encoding, order string }

func gatherOptions(options []PredictionOption) predictionOptions {
	var all predictionOptions
	for _, option := range options {
		option(&all)
	}
	return all
}

func (o predictionOptions) open(path string, layout records.Layout) (*records.Reader, error) {
	layout.Encoding = textfile.Named(o.encoding)
	return records.Open(cmp.Or(o.name, path), path, layout)
}

// PredictionColumn names the column that holds the predictions, or a run's scores.
func PredictionColumn(name string) PredictionOption {
	return func(o *predictionOptions) { o.column = name }
}

// PredictionEncoding names the file's encoding, as the key of EncodingKey does.
func PredictionEncoding(name string) PredictionOption {
	return func(o *predictionOptions) { o.encoding = name }
}

// PredictionName gives what messages call the file, in place of its path.
func PredictionName(name string) PredictionOption {
	return func(o *predictionOptions) { o.name = name }
}

// PredictionOrder says what orders a run's documents, as the key of OrderKey does.
func PredictionOrder(order string) PredictionOption {
	return func(o *predictionOptions) { o.order = order }
}

// OrderKey returns the key that says what orders a run's documents.
func OrderKey() settings.Key {
	return settings.Key{
		Name: "order", Kind: settings.Text, Choices: []string{byScore, byRank},
		Help: "what orders the documents; without it, the scores do, and a file whose ranks oppose them is refused",
	}
}

// UnescapeID is records.UnescapeID.
func UnescapeID(id string) string { return records.UnescapeID(id) }
