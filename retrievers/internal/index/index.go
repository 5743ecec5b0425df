// Package index holds the inverted index that all lexical methods share.
//
// Documents are numbered in the corpus's order and split into segments of
// SegmentSize. A term scores the same in all documents that have the same
// Shape, whichever the weighting model, so its Postings list its shapes once
// and refer to them by number. A posting takes four bytes and needs no
// decoding, and a model is evaluated once for each shape.
//
// A large index stays in its file. A term's postings are read, and compared
// with their checksum, when a search first asks for them.
package index

import (
	"sync"
	"sync/atomic"
)

// SegmentSize is the most documents in a segment. One score for each then fits in a core's cache.
const SegmentSize = 1 << 15

// An Index does not change once built, and is safe for concurrent use.
type Index struct {
	head
	content []byte      // the postings of all terms, if they are in memory
	file    *storedFile // where they are otherwise

	loaded  []atomic.Pointer[Postings] // by term
	hashIDs sync.Once
}

// A head is all of an index but the postings.
type head struct {
	Tokens      uint64 // in all documents
	Empty       int    // documents without a token
	SegmentSize int    // the constant, except in tests

	// These are indexed by a term's number. Terms are numbered in the order
	// of their first occurrence.
	Documents   []uint32 // that hold the term
	Occurrences []uint64
	firsts      []uint32 // the first document that holds it
	starts      []uint64 // the byte at which its postings start, and at which the last term's end
	checksums   []uint32 // of those bytes

	ids, terms lexicon
}

// Len returns the number of documents.
func (x *Index) Len() int { return x.ids.len() }

// ID returns the id of a document.
func (x *Index) ID(document int) string { return x.ids.at(uint32(document)) }

// Find returns the number of the document with an id.
func (x *Index) Find(id string) (document int, found bool) {
	x.hashIDs.Do(x.ids.rehash)
	number, found := x.ids.find(id)
	return int(number), found
}

// Term returns the text of a term.
func (x *Index) Term(number uint32) string { return x.terms.at(number) }

// Lookup returns the number of a term.
func (x *Index) Lookup(term string) (number uint32, found bool) { return x.terms.find(term) }

// FirstDocument returns the number of the first document that holds a term.
func (x *Index) FirstDocument(term uint32) int { return int(x.firsts[term]) }

// Postings returns a term's postings, and keeps them for the next call.
func (x *Index) Postings(term uint32) (*Postings, error) {
	if p := x.loaded[term].Load(); p != nil {
		return p, nil
	}
	content, err := x.read(term, term+1)
	if err != nil {
		return nil, err
	}
	x.loaded[term].CompareAndSwap(nil, x.parsePostings(content))
	return x.loaded[term].Load(), nil
}

// Each calls visit with the postings of each term in turn, and does not keep them.
func (x *Index) Each(visit func(term uint32, postings *Postings)) error {
	const bytesAtOnce = 1 << 20
	for first, end := uint32(0), uint32(0); int(first) < x.terms.len(); first = end {
		for int(end) < x.terms.len() && x.starts[end]-x.starts[first] < bytesAtOnce {
			end++
		}
		content, err := x.read(first, end)
		if err != nil {
			return err
		}
		for term := first; term < end; term++ {
			visit(term, x.parsePostings(x.part(content, first, term)))
		}
	}
	return nil
}

// read returns the bytes of the postings of the terms from first up to end.
func (x *Index) read(first, end uint32) ([]byte, error) {
	if x.file == nil {
		return x.content[x.starts[first]:x.starts[end]], nil
	}
	content := make([]byte, x.starts[end]-x.starts[first])
	return content, x.file.read(content, int64(x.starts[first]), func() bool { return x.intact(content, first, end) })
}

// part returns one term's bytes, out of some that start with those of the term first.
func (h *head) part(content []byte, first, term uint32) []byte {
	return content[h.starts[term]-h.starts[first] : h.starts[term+1]-h.starts[first]]
}
