package predictions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
)

// A Written is a text that a system wrote for an item.
type Written struct {
	Text  string
	Input string // the item's own text, if the file repeats it
}

// ReadTexts reads a table of the texts that a system wrote, by the ids of their items. It needs no gold,
// so its rows must have ids. A row without a text gives the empty one. It returns warnings too.
func ReadTexts(path string, options Options) (map[string]Written, []string, error) {
	usual, err := newPredictionFields(datasets.ShapeOf(datasets.Normalize), new(datasets.Split), options)
	if err != nil {
		return nil, nil, err
	}
	id := usual.id
	exported, plain := records.Named("prediction.text"), records.Named("text", "query", "claim")
	tiers := slices.Concat([]records.Field{exported}, usual.texts, []records.Field{plain})
	inputs := []records.Field{records.Named("input"), usual.input, records.Named("text"), records.Named("query")}
	file, err := options.open(path, records.Layout{Header: id.In, Wanted: `a column "id"`})
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	texts, lines := map[string]Written{}, map[string]int{}
	var column, input *records.Field
	for row := range file.Rows() {
		if column == nil && options.Column != "" {
			column = new(records.Named(options.Column))
			row.Need(*column)
		}
		column = cmp.Or(column, pick(row, tiers))
		if column == nil {
			row.Failf(`no column holds the texts: call it "prediction", or name it with the key "column"`)
			break
		}
		if len(texts) == 0 {
			input = pick(row, slices.DeleteFunc(inputs, func(field records.Field) bool { return row.Index(field) == row.Index(*column) }))
		}
		item := row.ID(row.Need(id), "the id")
		if line, repeated := lines[item]; repeated {
			row.Repeats(item, line)
		}
		text := strings.TrimSpace(row.Prose(row.Get(*column), "the text"))
		if records.IsNoValue(text) {
			text = ""
		}
		written := Written{Text: text}
		if input != nil {
			written.Input = row.Prose(row.Get(*input), "the input")
		}
		texts[item], lines[item] = written, row.Line
	}
	if err := file.End(len(texts)); err != nil {
		return nil, nil, err
	}
	return texts, file.Warnings(), nil
}
