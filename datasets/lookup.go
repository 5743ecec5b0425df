package datasets

import (
	"fmt"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/settings"
)

// A lookup is a side file of texts that items point to by id.
type lookup struct {
	file     *records.Reader // closed, and kept for messages
	lines    map[string]int
	texts    map[string]string
	warnings []string
}

// readLookup reads a table of ids and texts, or a JSON object from the one to
// the other. The lookup is empty if the key is unset.
func readLookup(spec *settings.Spec, key string, id, text records.Field) (lookup, error) {
	if !spec.Has(key) {
		return lookup{}, nil
	}
	file, err := openSource(spec, key, records.Layout{
		Header: func(names []string) bool { return id.In(names) && text.In(names) },
		Wanted: fmt.Sprintf("the columns %v and %v", id, text),
		Pairs:  true,
	})
	if err != nil {
		return lookup{}, err
	}
	defer file.Close()
	if file.Pairs {
		id, text = records.Named(records.IDName), records.Named(records.ValueName)
	}
	texts, lines := map[string]string{}, map[string]int{}
	var empty records.Tally
	for row := range file.Rows() {
		name := records.Whole(row.ID(row.Need(id), "the id"))
		if line, repeated := lines[name]; repeated {
			row.Repeats(name, line)
		}
		texts[name], lines[name] = row.Prose(row.Need(text), "the value of "+name), row.Line
		empty.AddIf(records.IsBlank(texts[name]), row.Line)
	}
	empty.Warn(file, "ids with an empty value")
	err = file.End(len(texts))
	return lookup{file: file, lines: lines, texts: texts, warnings: file.Warnings()}, err
}

// need returns the text for an id that a row points to.
func (l lookup) need(row *records.Row, id string) string {
	text, ok := l.texts[records.Whole(id)]
	if !ok {
		row.Failf("%s has nothing for the id %s: is it this split's file?", l.file.Name, records.Quote(id))
	}
	return text
}
