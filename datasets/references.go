package datasets

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

func joinReferencesKey() settings.Key {
	return settings.Key{
		Name: "join_references", Kind: settings.Bool,
		Help: "true if a list of references, or several target columns, are the parts of one text and not alternatives",
	}
}

// references returns a row's first reference text and its others. Each target
// column is one reference, and so is each element of a JSON list.
func (r *itemReader) references(row *records.Row) (first string, others []string) {
	var texts []string
	for _, v := range r.values(row, "target", r.target) {
		elements := []records.Value{v}
		if v.Kind == records.List {
			elements = v.Items
		}
		for _, element := range elements {
			text := row.Prose(element, "the reference text")
			if text != "" && (records.IsBlank(text) || !records.IsNoValue(text)) {
				texts = append(texts, text)
			}
		}
	}
	if !r.joined && len(texts) > 1 {
		texts = slices.DeleteFunc(texts, records.IsBlank)
	}
	if r.joined || len(texts) < 2 {
		return strings.Join(texts, " "), nil
	}
	return texts[0], texts[1:]
}

// refusePrintedLists stops a table whose references are all like ['a', 'b'],
// which is how a data frame saves a column of lists.
func (r *itemReader) refusePrintedLists() {
	first := slices.IndexFunc(r.items, func(item Item) bool { return !records.IsBlank(item.Gold.Text) })
	isText := func(item Item) bool { return !records.IsBlank(item.Gold.Text) && !isPrintedList(item.Gold.Text) }
	if first >= 0 && !r.joined && !slices.ContainsFunc(r.items, isText) {
		r.file.Failf(r.lines[first], "every reference is a list printed as text, such as %s: save the file as JSON Lines, "+
			"or give each reference a column and list those in columns.target. If the brackets are part of the text, set join_references",
			records.Quote(r.items[first].Gold.Text))
	}
}

func isPrintedList(text string) bool {
	opens := strings.HasPrefix(text, `['`) || strings.HasPrefix(text, `["`)
	return opens && (strings.HasSuffix(text, `']`) || strings.HasSuffix(text, `"]`))
}
