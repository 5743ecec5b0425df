package logistic

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"sync"
)

// A Feature is one entry of a row. Those left out are zero.
type Feature struct {
	Index int
	Value float64
}

// A Matrix holds the training rows, each with a last feature of 1 for the intercept.
// It is safe for concurrent use, so fits with different settings can share one.
type Matrix struct {
	width   int
	rows    *sparse
	columns func() *sparse // made when a fit first needs them
	digest  string
}

// NewMatrix returns the matrix of so many rows, whose indexes are all below width.
func NewMatrix(height, width int, row func(i int) []Feature) *Matrix {
	rows := &sparse{starts: make([]int, 1, height+1)}
	hash, encoded := sha256.New(), []byte{}
	add := func(f Feature) {
		rows.indexes, rows.values = append(rows.indexes, int32(f.Index)), append(rows.values, f.Value)
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(f.Index))
		encoded = binary.LittleEndian.AppendUint64(encoded, math.Float64bits(f.Value))
	}
	for i := range height {
		for _, f := range row(i) {
			add(f)
		}
		add(Feature{width, 1})
		rows.starts = append(rows.starts, len(rows.values))
		hash.Write(encoded)
		encoded = encoded[:0]
	}
	rows.divide()
	return &Matrix{width, rows, sync.OnceValue(func() *sparse { return rows.transposed(width + 1) }), fmt.Sprintf("%x", hash.Sum(nil))}
}

// Digest identifies the matrix by its entries.
func (m *Matrix) Digest() string { return m.digest }

// A sparse matrix is stored as compressed rows.
type sparse struct {
	starts  []int // of each row's entries, and then their number
	indexes []int32
	values  []float64
	blocks  []int // the first rows of blocks that are about equal work, and then the number of rows
}

func (s *sparse) height() int { return len(s.starts) - 1 }

func (s *sparse) divide() {
	const work, perRow = 1 << 15, 3 // in entries
	s.blocks = []int{0}
	for row := 1; row <= s.height(); row++ {
		first := s.blocks[len(s.blocks)-1]
		if s.starts[row]-s.starts[first]+perRow*(row-first) >= work || row == s.height() {
			s.blocks = append(s.blocks, row)
		}
	}
}

func (s *sparse) transposed(width int) *sparse {
	t := &sparse{starts: make([]int, width+1), indexes: make([]int32, len(s.indexes)), values: make([]float64, len(s.values))}
	for _, column := range s.indexes {
		t.starts[column+1]++
	}
	next := make([]int, width)
	for column := range width {
		next[column] = t.starts[column]
		t.starts[column+1] += t.starts[column]
	}
	for row := range s.height() {
		for at := s.starts[row]; at < s.starts[row+1]; at++ {
			to := &next[s.indexes[at]]
			t.indexes[*to], t.values[*to] = int32(row), s.values[at]
			*to++
		}
	}
	t.divide()
	return t
}

// multiply sets the given rows of product to those of the matrix times x.
func (s *sparse) multiply(product, x []float64, from, to int) {
	for row := from; row < to; row++ {
		indexes := s.indexes[s.starts[row]:s.starts[row+1]]
		values := s.values[s.starts[row]:][:len(indexes)]
		sum := 0.0
		for i, index := range indexes {
			sum += float64(values[i] * x[index])
		}
		product[row] = sum
	}
}
