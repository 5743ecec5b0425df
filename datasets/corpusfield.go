package datasets

import (
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/stages"
)

// OfField returns the corpus in which each document's text is one of its fields. A document whose
// field is empty is left out, so that it has no part in the field's statistics, as in Lucene.
func (c *Corpus) OfField(name string) *Corpus {
	view := &Corpus{
		Key: stages.NewKey("field", c.Key, name), Name: "field " + name + " of " + c.Name,
		Size: c.Size, HasFields: c.HasFields, OfItem: c.OfItem,
	}
	if c.Whole != nil {
		view.Whole = c.Whole.OfField(name)
	}
	view.Documents = func(yield func(Document, error) bool) {
		for document, err := range c.Documents {
			if _, named := document.Fields[name]; err == nil && !named && !c.IsPool() { // a server's client may leave fields out
				err = fault.Inputf(`the documents of %s have no field %q: add its column to the key "document_fields"`, c.Name, name)
			}
			if err != nil {
				yield(Document{}, err)
				return
			}
			document.Text = document.Fields.Text(name)
			if strings.TrimSpace(document.Text) != "" && !yield(document, nil) {
				return
			}
		}
	}
	return view
}
