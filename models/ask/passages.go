package ask

import (
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/wording"
)

// Named gives a view that embeds it the named fields of an item, as in {{.Fields.speaker}}.
type Named struct {
	Fields map[string]string `json:",omitempty"`
}

// FieldsOf returns an item's fields for a view.
func FieldsOf(fields datasets.Fields) Named { return Named{fields.Texts()} }

// A Passage is a document as a template sees it. It goes by its place in the prompt, from 1,
// since models miscopy long ids. Each of its texts is on one line, so that none can pass for another passage.
type Passage struct {
	Number         int
	Text           string
	DocumentFields map[string]string `json:",omitempty"`
}

// Passages numbers some documents.
func Passages(documents []datasets.Document) []Passage {
	var passages []Passage
	for i, document := range documents {
		fields := document.Fields.Texts()
		for name, text := range fields {
			fields[name] = wording.OneLine(text)
		}
		passages = append(passages, Passage{i + 1, wording.OneLine(document.Text), fields})
	}
	return passages
}
