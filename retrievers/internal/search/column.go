package search

import (
	"math"
	"sync"

	"github.com/claimgrid/claimgrid/retrievers/internal/index"
)

// A column gives a frequent term's shape in any document, in one step.
type column struct {
	shapes   []uint16      // by document: 0 if the term is absent, else 1 + a place in distinct
	distinct []index.Shape // of the term's postings
	lacking  [][]uint16    // by segment; set if under a quarter of the documents lack the term
}

// column builds a term's column on first use. It returns nil if the term has
// more shapes than a column can number.
func (c *Collection) column(term uint32) *column {
	build, _ := c.columns.LoadOrStore(term, sync.OnceValue(func() *column { return newColumn(c.Index, term) }))
	return build.(func() *column)()
}

func newColumn(x *index.Index, term uint32) *column {
	c := &column{shapes: make([]uint16, x.Len())}
	numbers := map[index.Shape]uint16{}
	for i := range x.Segments {
		segment := &x.Segments[i]
		var number uint16
		for _, word := range segment.Postings(term) {
			if word < index.ShapeFlag {
				c.shapes[segment.First+int(word)] = number
				continue
			}
			shape := segment.Shapes[word-index.ShapeFlag]
			number = numbers[shape]
			if number == 0 {
				if len(c.distinct) == math.MaxUint16 {
					return nil
				}
				c.distinct = append(c.distinct, shape)
				number = uint16(len(c.distinct))
				numbers[shape] = number
			}
		}
	}
	if 4*int(x.Documents[term]) > 3*x.Len() {
		c.listLacking(x)
	}
	return c
}

func (c *column) listLacking(x *index.Index) {
	c.lacking = make([][]uint16, len(x.Segments))
	for i, segment := range x.Segments {
		for document, shape := range c.shapes[segment.First:][:segment.Size] {
			if shape == 0 {
				c.lacking[i] = append(c.lacking[i], uint16(document))
			}
		}
	}
}
