package predictions

import (
	"cmp"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/settings"
)

// Options settle what a prediction file or a run leaves open. Each may be empty.
type Options struct {
	Name     string // what messages call the file, in place of its path
	Column   string // the column that holds the predictions, or a run's scores
	Encoding string // as the key datasets.EncodingKey names it
	Sheet    string // the sheet to read, if the file is a workbook
	Order    string // what orders a run's documents; see OrderKey
}

func (o Options) open(path string, layout records.Layout) (*records.Reader, error) {
	layout.Encoding = textfile.Named(o.Encoding)
	layout.Sheet = records.Sheet{Name: o.Sheet, How: `the key "sheet" (in score, --sheet)`}
	return records.Open(cmp.Or(o.Name, path), path, layout)
}

// OrderKey returns the key that says what orders a run's documents.
func OrderKey() settings.Key {
	return settings.Key{
		Name: "order", Kind: settings.Text, Choices: []string{byScore, byRank},
		Help: "what orders the documents; without it, the scores do, and a file whose ranks oppose them is refused",
	}
}
