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

// Read returns the triple of a row, or those of a query's {document: number} object.
func (f Fields) Read(file *records.Reader, row *records.Row) []Triple {
	if !file.Pairs {
		return []Triple{{
			Query:    row.ID(row.Need(f.Query), "the query id"),
			Document: row.ID(row.Need(f.Document), "the document id"),
			Number:   row.Float(row.Need(f.Number), f.What),
		}}
	}
	query, documents := row.ID(row.Values[0], "the query id"), row.Within(row.Values[1], "the value of a query")
	triples := make([]Triple, len(documents.Values))
	for i, v := range documents.Values {
		triples[i] = Triple{query, row.ID(records.Value{Text: documents.Names[i]}, "the document id"), row.Float(v, f.What)}
	}
	return triples
}
