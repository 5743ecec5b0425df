// Package trec reads what qrels and runs have in common: rows of a query, a document and a number.
package trec

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// A Triple is one judgment of qrels, or one hit of a run.
type Triple struct {
	Query, Document string
	Number          float64
}

// Fields are the columns of a table of triples.
type Fields struct {
	Query, Document, Number records.Field
	What                    string // the number, for messages
}

// NewFields returns the usual columns, given what the number is and the names of its column.
func NewFields(what string, numbers ...string) Fields {
	return Fields{
		Query: records.Named("query-id", "qid", "topic", "topic_id", "rumor_id", "query"),
		// The name docno comes first. Beside it, as in PyTerrier's frames, docid is an index's own number.
		Document: records.Named("docno", "doc-id", "corpus-id", "document_id", "pid", "tweet_id", "document", "doc"),
		Number:   records.Named(numbers...),
		What:     what,
	}
}

// IsHeader reports whether some folded names are the header of such a table.
func (f Fields) IsHeader(names []string) bool {
	return f.Query.In(names) && f.Document.In(names) && !slices.ContainsFunc(names, records.IsNumber)
}

// Layout describes a file of triples: a table with a header, a JSON object of objects, or lines whose
// fields are named by columns. The argument wanted is for the message about any other file.
func (f Fields) Layout(wanted string, columns func(fields []string) []string) records.Layout {
	return records.Layout{
		Header: f.IsHeader, Wanted: wanted, Spaced: columns, Pairs: true,
		Headerless: func(first, _ []string) ([]string, bool) { return columns(first), false },
	}
}

// A Reader reads triples from the rows of one file. It is not safe for concurrent use.
type Reader struct {
	query, document, number *records.Finder
	what                    string
	pairs                   bool
	triples                 []Triple
}

// NewReader returns a Reader of these columns.
func (f Fields) NewReader(file *records.Reader) *Reader {
	return &Reader{query: f.Query.Finder(), document: f.Document.Finder(), number: f.Number.Finder(), what: f.What, pairs: file.Pairs}
}

// Read returns the triple of a row, or those of a query's {document: number} object. The list is valid until the next call.
func (r *Reader) Read(row *records.Row) []Triple {
	r.triples = r.triples[:0]
	if !r.pairs {
		r.triples = append(r.triples, Triple{})
		t := &r.triples[0]
		t.Query, t.Document, t.Number = r.query.ID(row, "the query id"), r.document.ID(row, "the document id"), r.number.Float(row, r.what)
		return r.triples
	}
	query, documents := row.ID(row.Values[0], "the query id"), row.Within(row.Values[1], "the value of a query")
	for i, v := range documents.Values {
		r.triples = append(r.triples, Triple{query, row.ID(records.Value{Text: documents.Names[i]}, "the document id"), row.Float(v, r.what)})
	}
	return r.triples
}
