package index

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/internal/inorder"
)

// writePostings merges the blocks term by term, and completes the head. Workers take terms with about so many tokens at a time.
func (v *inverter) writePostings(ctx context.Context, w io.Writer, workers, tokensAtOnce int) error {
	h, terms := &v.head, v.head.terms.len()
	h.Documents, h.firsts, h.checksums = make([]uint32, terms), make([]uint32, terms), make([]uint32, terms)
	h.starts = make([]uint64, terms+1) // each holds the size of the term before it, until all are known
	bounds, tokens := []uint32{0}, 0
	for term, occurrences := range h.Occurrences {
		tokens += int(occurrences)
		if tokens >= tokensAtOnce || term == terms-1 {
			bounds, tokens = append(bounds, uint32(term+1)), 0
		}
	}
	var longest uint32
	for _, length := range v.lengths {
		longest = max(longest, length)
	}
	mergers := sync.Pool{New: func() any { return &merger{inverter: v, numbers: newShapeNumbers(longest)} }}
	batch := inorder.Batch[*merger]{
		Items: len(bounds) - 1,
		Work: func(_ context.Context, i int) (*merger, error) {
			m := mergers.Get().(*merger)
			m.merge(bounds[i], bounds[i+1])
			return m, nil
		},
		Keep: func(_ int, m *merger) error {
			defer mergers.Put(m)
			_, err := w.Write(m.content)
			return err
		},
	}
	if err := inorder.Run(ctx, max(1, min(workers, batch.Items)), slices.Values([]inorder.Batch[*merger]{batch})); err != nil {
		return err
	}
	for term := range terms {
		h.starts[term+1] += h.starts[term]
	}
	return nil
}

// A merger makes the stored form of some consecutive terms' postings.
type merger struct {
	*inverter
	content []byte

	// These are for the current term.
	postings   Postings
	numbers    shapeNumbers
	firstShape int // of the current run
}

func (m *merger) merge(first, end uint32) {
	h, p := &m.head, &m.postings
	places := make([]int, len(m.blocks)) // of each block's next term
	for i := range m.blocks {
		places[i], _ = slices.BinarySearch(m.blocks[i].terms, first)
	}
	m.content = m.content[:0]
	for term := first; term < end; term++ {
		p.All, p.Runs, p.Shapes, m.firstShape = p.All[:0], p.Runs[:0], p.Shapes[:0], 0
		for i, place := range places {
			if b := &m.blocks[i]; place < len(b.terms) && b.terms[place] == term {
				m.addTokens(b.first, b.documents[b.starts[place]:b.starts[place+1]])
				places[i]++
			}
		}
		m.numbers.forget(p.Shapes[m.firstShape:])

		start := len(m.content)
		m.content = p.appendTo(m.content)
		h.Documents[term], h.firsts[term] = uint32(len(p.All)), p.Runs[0].Segment*uint32(h.SegmentSize)+uint32(p.All[0].Document)
		h.starts[term+1], h.checksums[term] = uint64(len(m.content)-start), checksum(m.content[start:])
	}
}

// addTokens adds the tokens that the term has in a block.
func (m *merger) addTokens(blockFirst uint32, documents []uint16) {
	p, size := &m.postings, uint32(m.head.SegmentSize)
	for len(documents) > 0 {
		segment := (blockFirst + uint32(documents[0])) / size
		if len(p.Runs) == 0 || p.Runs[len(p.Runs)-1].Segment != segment {
			// A run brings at most SegmentSize new shapes, and its numbers must fit in 16 bits.
			if len(p.Shapes)-m.firstShape >= int(size) {
				m.numbers.forget(p.Shapes[m.firstShape:])
				m.firstShape = len(p.Shapes)
			}
			p.Runs = append(p.Runs, Run{Segment: segment, Start: uint32(len(p.All)), FirstShape: uint32(m.firstShape)})
		}
		first := segment * size
		documents = m.addToRun(documents, blockFirst-first, m.lengths[first:min(int(first+size), len(m.lengths))])
		p.Runs[len(p.Runs)-1].End = uint32(len(p.All))
	}
}

// addToRun takes the tokens that are in the run's segment, and returns the rest.
// It is given the lengths of that segment's documents, and what to add to a token to get its place among them.
func (m *merger) addToRun(documents []uint16, shift uint32, lengths []uint32) []uint16 {
	p, all, i := &m.postings, m.postings.All, 0
	for i < len(documents) {
		document, start := uint32(documents[i])+shift, i
		if int(document) >= len(lengths) {
			break
		}
		for i < len(documents) && documents[i] == documents[start] {
			i++
		}
		shape := Shape{uint32(i - start), lengths[document]}
		number := m.numbers.get(shape)
		if number == 0 {
			p.Shapes = append(p.Shapes, shape)
			number = uint16(len(p.Shapes) - m.firstShape)
			m.numbers.set(shape, number)
		}
		all = append(all, Posting{uint16(document), number - 1})
	}
	p.All = all
	return documents[i:]
}

// shapeNumbers maps shapes to numbers above zero. Nearly all shapes have a place in its table, which is quicker than a map.
type shapeNumbers struct {
	table   []uint16 // a row for each count
	lengths uint32   // in a row
	others  map[Shape]uint16
}

const tabledCounts, tabledLengths = 16, 1 << 14

func newShapeNumbers(longest uint32) shapeNumbers {
	lengths := min(longest+1, tabledLengths)
	return shapeNumbers{make([]uint16, tabledCounts*lengths), lengths, map[Shape]uint16{}}
}

func (n *shapeNumbers) get(s Shape) uint16 {
	if s.Count < tabledCounts && s.Length < n.lengths {
		return n.table[s.Count*n.lengths+s.Length]
	}
	return n.others[s]
}

// set forgets the shape if the number is zero.
func (n *shapeNumbers) set(s Shape, number uint16) {
	switch {
	case s.Count < tabledCounts && s.Length < n.lengths:
		n.table[s.Count*n.lengths+s.Length] = number
	case number == 0:
		delete(n.others, s)
	default:
		n.others[s] = number
	}
}

func (n *shapeNumbers) forget(shapes []Shape) {
	for _, s := range shapes {
		n.set(s, 0)
	}
}
