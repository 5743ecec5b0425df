package predictions

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// ReadTexts reads a table of the texts that a system wrote, by the ids of their items. It needs no gold,
// so its rows must have ids. A row without a text gives the empty one. It returns warnings too.
func ReadTexts(path string, options Options) (map[string]string, []string, error) {
	usual, err := newPredictionFields(datasets.ShapeOf(datasets.Normalize), new(datasets.Split), options)
	if err != nil {
		return nil, nil, err
	}
	id := usual.id
	exported, plain := records.Named("prediction.text"), records.Named("text", "query", "claim")
	tiers := slices.Concat([]records.Field{exported}, usual.texts, []records.Field{plain})
	if options.Column != "" {
		tiers = []records.Field{records.Named(options.Column)}
	}
	file, err := options.open(path, records.Layout{Header: id.In, Wanted: `a column "id"`})
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	texts, lines := map[string]string{}, map[string]int{}
	var column *records.Field
	for row := range file.Rows() {
		if column == nil {
			column = pick(row, tiers)
		}
		if column == nil {
			row.Failf(`no column holds the texts: call it "prediction", or name it with the key "column"`)
			break
		}
		item := row.ID(row.Need(id), "the id")
		if line, repeated := lines[item]; repeated {
			row.Repeats(item, line)
		}
		text := strings.TrimSpace(row.Prose(row.Get(*column), "the text"))
		if records.IsNoValue(text) {
			text = ""
		}
		texts[item], lines[item] = text, row.Line
	}
	if err := file.End(len(texts)); err != nil {
		return nil, nil, err
	}
	return texts, file.Warnings(), nil
}
