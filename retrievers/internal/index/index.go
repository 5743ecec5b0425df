// Package index holds the inverted index that all lexical methods share.
//
// Documents are numbered in the corpus's order and split into segments of at
// most SegmentSize. A term scores the same in all documents that have the same
// Shape, whichever the weighting model, so within a segment a term's postings
// are grouped by shape. They are a stream of 16-bit words:
//
//	ShapeFlag|3, 17, 240, 9001, ShapeFlag|4, 52, …
//
// says that the term has shape 3 in documents 17, 240 and 9001, and shape 4 in
// document 52. A posting takes two to four bytes and needs no decoding, and a
// model is evaluated once for each group.
package index

import (
	"slices"
	"strings"
	"sync"
)

const (
	// ShapeFlag marks a word of postings that holds the number of a shape.
	ShapeFlag = 1 << 15

	// SegmentSize is the most documents, and the most shapes, in a segment.
	// One score for each document then fits in a core's cache.
	SegmentSize = ShapeFlag
)

// A Shape is all that a weighting model knows of a posting.
type Shape struct {
	Count  uint32 // of the term in the document
	Length uint32 // of the document, in terms
}

// An Index does not change once built, and is safe for concurrent use.
type Index struct {
	Segments []Segment
	Tokens   uint64 // in all documents
	Empty    int    // documents without a token

	// These are indexed by a term's number. Terms are numbered in the order
	// of their first occurrence.
	Documents   []uint32 // that hold the term
	Occurrences []uint64

	ids     stringList
	terms   stringList
	numbers map[string]uint32 // of terms

	sortIDs sync.Once
	byID    []int32
}

// A Segment is the postings of some consecutive documents.
type Segment struct {
	First, Size int // its documents, which its postings number from 0
	Shapes      []Shape

	terms    []uint32 // those that occur in it, in ascending order
	starts   []uint32 // where each one's postings start, and where the last's end
	postings []uint16
}

// Len returns the number of documents.
func (x *Index) Len() int { return x.ids.len() }

// ID returns the id of a document.
func (x *Index) ID(document int) string { return x.ids.at(document) }

// Find returns the number of the document with an id.
func (x *Index) Find(id string) (document int, found bool) {
	x.sortIDs.Do(func() {
		x.byID = make([]int32, x.Len())
		for i := range x.byID {
			x.byID[i] = int32(i)
		}
		slices.SortFunc(x.byID, func(a, b int32) int { return strings.Compare(x.ID(int(a)), x.ID(int(b))) })
	})
	i, found := slices.BinarySearchFunc(x.byID, id, func(d int32, id string) int { return strings.Compare(x.ID(int(d)), id) })
	if !found {
		return 0, false
	}
	return int(x.byID[i]), true
}

// Term returns the text of a term.
func (x *Index) Term(number uint32) string { return x.terms.at(int(number)) }

// Lookup returns the number of a term.
func (x *Index) Lookup(term string) (number uint32, found bool) {
	number, found = x.numbers[term]
	return number, found
}

// FirstDocument returns the number of the first document that holds a term.
func (x *Index) FirstDocument(term uint32) int {
	// Terms are numbered as they come, so its segment is the first with a number that high.
	segment := slices.IndexFunc(x.Segments, func(s Segment) bool { return len(s.terms) > 0 && s.terms[len(s.terms)-1] >= term })
	return x.Segments[segment].First + int(slices.Min(x.Segments[segment].Postings(term))) // a shape's word is above any document's
}

// Postings returns a term's postings, which start with a shape if there are any.
func (s *Segment) Postings(term uint32) []uint16 {
	// Common terms have low numbers, and a segment tends to hold them all.
	i := int(term)
	if i >= len(s.terms) || s.terms[i] != term {
		var found bool
		i, found = slices.BinarySearch(s.terms[:min(i, len(s.terms))], term)
		if !found {
			return nil
		}
	}
	return s.postings[s.starts[i]:s.starts[i+1]]
}

// All yields each term that occurs in the segment, in order, with its postings.
func (s *Segment) All(yield func(term uint32, postings []uint16) bool) {
	for i, term := range s.terms {
		if !yield(term, s.postings[s.starts[i]:s.starts[i+1]]) {
			return
		}
	}
}

// A stringList holds many strings in two allocations, which the garbage
// collector need not scan.
type stringList struct {
	text string
	ends []uint64
}

func (l *stringList) len() int { return len(l.ends) }

func (l *stringList) at(i int) string {
	if i == 0 {
		return l.text[:l.ends[0]]
	}
	return l.text[l.ends[i-1]:l.ends[i]]
}

// add appends s, given the builder that holds the list's text so far.
func (l *stringList) add(text *strings.Builder, s string) {
	text.WriteString(s)
	l.text, l.ends = text.String(), append(l.ends, uint64(text.Len()))
}
