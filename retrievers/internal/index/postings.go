package index

import (
	"math/bits"
	"sync"
)

// A Shape is all that a weighting model knows of a posting.
type Shape struct {
	Count  uint32 // of the term in the document
	Length uint32 // of the document, in terms
}

// A Posting says that a document holds a term.
type Posting struct {
	Document uint16 // counted from the segment's first
	Shape    uint16 // counted from the run's FirstShape
}

// A Run is the postings that a term has in one segment: All[Start:End].
type Run struct{ Segment, Start, End, FirstShape uint32 }

// Postings are all the documents that hold one term, in order.
type Postings struct {
	All    []Posting
	Runs   []Run
	Shapes []Shape

	index     *Index
	setBitmap sync.Once
	bitmap    Bitmap
}

// appendTo appends the stored form of the postings, which parsePostings reads.
func (p *Postings) appendTo(content []byte) []byte {
	content = withRoom(content, 8+len(p.Runs)*sizeOf[Run]()+len(p.Shapes)*sizeOf[Shape]()+len(p.All)*sizeOf[Posting]())
	content = append(content, cast[byte]([]uint32{uint32(len(p.Runs)), uint32(len(p.Shapes))})...)
	content = append(content, cast[byte](p.Runs)...)
	content = append(content, cast[byte](p.Shapes)...)
	return append(content, cast[byte](p.All)...)
}

func (x *Index) parsePostings(content []byte) *Postings {
	p := &Postings{index: x}
	lengths, content := cut[uint32](content, 2)
	p.Runs, content = cut[Run](content, int(lengths[0]))
	p.Shapes, content = cut[Shape](content, int(lengths[1]))
	p.All = cast[Posting](content)
	return p
}

// A Bitmap finds any document's place among a term's postings in one step. It takes two bits for each document of the corpus.
type Bitmap []bitmapWord

type bitmapWord struct {
	holds  uint32 // a bit for each of 32 documents
	before uint32 // the postings of earlier documents
}

// Bitmap builds the term's bitmap on first use.
func (p *Postings) Bitmap() Bitmap {
	p.setBitmap.Do(func() {
		bitmap := make(Bitmap, p.index.Len()/32+1)
		clear(bitmap) // a fresh page that is read before it is written would take two faults
		for _, run := range p.Runs {
			first := run.Segment * uint32(p.index.SegmentSize)
			for _, posting := range p.All[run.Start:run.End] {
				document := first + uint32(posting.Document)
				bitmap[document/32].holds |= 1 << (document % 32)
			}
		}
		before := 0
		for i := range bitmap {
			bitmap[i].before = uint32(before)
			before += bits.OnesCount32(bitmap[i].holds)
		}
		p.bitmap = bitmap
	})
	return p.bitmap
}

// Find returns the place in Postings.All of a document's posting.
func (b Bitmap) Find(document uint32) (place int, found bool) {
	word, bit := b[document/32], uint32(1)<<(document%32)
	return int(word.before) + bits.OnesCount32(word.holds&(bit-1)), word.holds&bit != 0
}
