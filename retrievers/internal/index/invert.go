package index

import (
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
)

// maxEntries closes a segment of long documents early, to bound its memory.
const maxEntries = 1 << 22

// An inverter turns the counts of documents into segments.
type inverter struct {
	index       *Index
	segmentSize int
	ids, terms  strings.Builder
	renumber    [][]uint32 // for each worker, the index's numbers of its terms

	// The segment being filled.
	open         Segment
	shapeNumbers map[Shape]uint16
	entries      []entry

	// Scratch space of seal.
	byShape []entry
	cursors []cursor
}

// An entry is a posting on its way to a segment.
type entry struct {
	term            uint32
	document, shape uint16
}

// A cursor follows one term's postings through the two passes of seal.
type cursor struct {
	at    uint32
	shape uint32 // the last word with ShapeFlag
}

func newInverter(workers, segmentSize int) *inverter {
	return &inverter{
		index: &Index{numbers: map[string]uint32{}}, segmentSize: segmentSize,
		renumber: make([][]uint32, workers), shapeNumbers: map[Shape]uint16{},
	}
}

// add takes the next batch. A term that is new to the corpus is also new to
// the batch's worker, so its number does not depend on who counted what.
func (v *inverter) add(documents []datasets.Document, counted *counts) {
	x, renumber := v.index, v.renumber[counted.worker]
	for _, term := range counted.newTerms {
		number, known := x.numbers[term]
		if !known {
			number = uint32(x.terms.len())
			x.numbers[term] = number
			x.terms.add(&v.terms, term)
			x.Documents, x.Occurrences = append(x.Documents, 0), append(x.Occurrences, 0)
		}
		renumber = append(renumber, number)
	}
	v.renumber[counted.worker] = renumber

	start := 0
	for i, end := range counted.ends {
		v.addDocument(counted.terms[start:end], renumber)
		x.ids.add(&v.ids, documents[i].ID)
		start = end
	}
}

func (v *inverter) addDocument(terms []termCount, renumber []uint32) {
	// A document brings at most one new shape for each of its terms. It would
	// need half a billion tokens to bring SegmentSize of them.
	if v.open.Size == v.segmentSize || len(v.entries) > maxEntries || len(v.open.Shapes)+len(terms) > SegmentSize {
		v.seal()
	}
	var length uint32
	for _, t := range terms {
		length += t.count
	}
	v.index.Tokens += uint64(length)
	if length == 0 {
		v.index.Empty++
	}

	var shapes [16]uint16 // of small counts, with ShapeFlag once looked up
	entries := v.entries
	if len(entries)+len(terms) > cap(entries) { // append would grow it by only a quarter
		entries = slices.Grow(entries, len(entries)+len(terms))
	}
	for _, t := range terms {
		var shape uint16
		switch {
		case t.count >= uint32(len(shapes)):
			shape = v.shapeWord(Shape{t.count, length})
		case shapes[t.count] != 0:
			shape = shapes[t.count]
		default:
			shape = v.shapeWord(Shape{t.count, length})
			shapes[t.count] = shape
		}
		entries = append(entries, entry{renumber[t.term], uint16(v.open.Size), shape})
	}
	v.entries = entries
	v.open.Size++
}

// shapeWord returns the word that stands for a shape in the open segment.
func (v *inverter) shapeWord(shape Shape) uint16 {
	word, known := v.shapeNumbers[shape]
	if !known {
		word = ShapeFlag | uint16(len(v.open.Shapes))
		v.shapeNumbers[shape], v.open.Shapes = word, append(v.open.Shapes, shape)
	}
	return word
}

// seal closes the open segment. Its entries are in the order of documents, and
// two counting sorts, by shape and then by term, make postings of them.
func (v *inverter) seal() {
	if v.open.Size == 0 {
		return
	}
	v.sortByShape()
	v.layOut()
	v.fill()
	v.index.Segments = append(v.index.Segments, v.open)
	v.open, v.entries = Segment{First: v.open.First + v.open.Size}, v.entries[:0]
	clear(v.shapeNumbers)
}

func (v *inverter) sortByShape() {
	next := make([]uint32, len(v.open.Shapes))
	for _, e := range v.entries {
		next[e.shape-ShapeFlag]++
	}
	var total uint32
	for shape, n := range next {
		next[shape], total = total, total+n
	}
	sorted := slices.Grow(v.byShape[:0], len(v.entries))[:len(v.entries)]
	for _, e := range v.entries {
		sorted[next[e.shape-ShapeFlag]] = e
		next[e.shape-ShapeFlag]++
	}
	v.byShape = sorted
}

// layOut measures each term's postings, and leaves its cursor at their start.
func (v *inverter) layOut() {
	cursors := slices.Grow(v.cursors[:0], v.index.terms.len())[:v.index.terms.len()]
	clear(cursors)
	present := 0
	for _, e := range v.byShape {
		c := &cursors[e.term]
		if c.shape != uint32(e.shape) {
			if c.at == 0 {
				present++
			}
			c.shape = uint32(e.shape)
			c.at++
		}
		c.at++
	}
	s := &v.open
	s.terms, s.starts = make([]uint32, 0, present), make([]uint32, 0, present+1)
	var total uint32
	for term, c := range cursors {
		if c.at > 0 {
			s.terms, s.starts = append(s.terms, uint32(term)), append(s.starts, total)
			cursors[term], total = cursor{at: total}, total+c.at
		}
	}
	s.starts, s.postings = append(s.starts, total), make([]uint16, total)
	v.cursors = cursors
}

func (v *inverter) fill() {
	postings, cursors := v.open.postings, v.cursors
	for _, e := range v.byShape {
		c := &cursors[e.term]
		if c.shape != uint32(e.shape) {
			c.shape, postings[c.at] = uint32(e.shape), e.shape
			c.at++
		}
		postings[c.at] = e.document
		c.at++
	}
	v.index.tally(&v.open)
}

// tally adds a segment to the statistics of its terms.
func (x *Index) tally(s *Segment) {
	for term, postings := range s.All {
		var documents, count uint32
		var occurrences uint64
		for _, word := range postings {
			if word >= ShapeFlag {
				count = s.Shapes[word-ShapeFlag].Count
				continue
			}
			documents++
			occurrences += uint64(count)
		}
		x.Documents[term] += documents
		x.Occurrences[term] += occurrences
	}
}

func (v *inverter) finish() *Index {
	v.seal()
	return v.index
}
