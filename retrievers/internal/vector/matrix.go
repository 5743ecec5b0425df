// Package vector finds the vectors nearest to a query by cosine, exactly.
//
// Vectors are scaled to unit length and kept as float32. Every score that is
// returned comes from one portable function, which sums in float64 in a fixed
// order. Vector instructions only draw up a shortlist, with a margin that
// covers their rounding. So scores and rankings are the same bits on any
// processor, at any thread count, whichever queries are searched together.
package vector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
)

const (
	tileRows    = 6  // the kernel multiplies this many rows
	tileQueries = 16 // by this many queries

	// A chunk is the unit of allocation, and of work for a thread.
	chunkRows = 16 * tileRows
)

// A Matrix holds one vector for each document. The zero value is empty.
// Once filled it can be searched by many goroutines at once.
type Matrix struct {
	dim     int
	ids     []string
	squares []float64   // each row's dot product with itself
	chunks  [][]float32 // row by row, padded with zeros to whole tiles
	waiting queue
}

// Add appends a document. An empty vector stands for the zero vector, whose
// cosine with anything is taken as 0.
func (m *Matrix) Add(id string, vector []float32) error {
	if err := m.check(vector); err != nil {
		return err
	}
	if m.dim == 0 {
		m.dim = len(vector)
	}
	m.ids = append(m.ids, id)
	m.squares = append(m.squares, 0)
	if m.dim == 0 {
		return nil // the rows are laid out once their length is known
	}
	m.grow()
	last := len(m.ids) - 1
	m.squares[last] = normalize(m.row(last), vector)
	return nil
}

// grow makes room for as many rows as there are ids.
func (m *Matrix) grow() {
	for c := max(len(m.chunks)-1, 0); c*chunkRows < len(m.ids); c++ {
		if c == len(m.chunks) {
			// The first chunk grows by tiles, since a run can have many small pools.
			m.chunks = append(m.chunks, make([]float32, 0, min(c, 1)*chunkRows*m.dim))
		}
		tiles := ceilDiv(min(len(m.ids)-c*chunkRows, chunkRows), tileRows)
		m.chunks[c] = append(m.chunks[c], make([]float32, tiles*tileRows*m.dim-len(m.chunks[c]))...)
	}
}

func (m *Matrix) row(i int) []float32 {
	return m.chunks[i/chunkRows][i%chunkRows*m.dim:][:m.dim]
}

func (m *Matrix) check(vector []float32) error {
	if len(vector) != m.dim && len(vector) != 0 && m.dim != 0 {
		return fmt.Errorf("its vector has %d dimensions where the others have %d", len(vector), m.dim)
	}
	for _, x := range vector {
		if !(-math.MaxFloat32 <= x && x <= math.MaxFloat32) {
			return errors.New("its vector holds a value that is not a finite number")
		}
	}
	return nil
}

// Search returns the limit documents of highest cosine, in the order of
// answers.Compare. Searches that overlap in time share passes over the matrix.
func (m *Matrix) Search(ctx context.Context, query []float32, limit int) ([]answers.Hit, error) {
	return m.search(ctx, query, limit, hasKernel())
}

func (m *Matrix) search(ctx context.Context, query []float32, limit int, useKernel bool) ([]answers.Hit, error) {
	if err := m.check(query); err != nil {
		return nil, err
	}
	unit := make([]float32, max(m.dim, len(query)))
	square := normalize(unit, query)

	var rows []candidate
	switch {
	case limit >= len(m.ids)/2 || square == 0 || m.dim == 0: // a shortlist would save little or nothing
		rows = make([]candidate, len(m.ids))
		for i := range rows {
			rows[i].row = uint32(i)
		}
	case useKernel:
		var err error
		rows, err = m.waiting.join(ctx, m, unit, limit)
		if err != nil {
			return nil, err
		}
	default:
		rows = m.scanPortably(unit, limit)
	}

	hits := make([]answers.Hit, len(rows))
	for i, c := range rows {
		hits[i] = answers.Hit{ID: m.ids[c.row], Score: m.cosine(int(c.row), unit, square)}
	}
	slices.SortFunc(hits, answers.Compare)
	if limit < len(hits) {
		hits = slices.Clone(hits[:limit])
	}
	return hits, nil
}

// cosine is the score of a row. Dividing by the lengths that the vectors have
// after rounding makes a vector's cosine with itself exactly 1.
func (m *Matrix) cosine(row int, unit []float32, square float64) float64 {
	if square == 0 || m.squares[row] == 0 {
		return 0
	}
	return max(-1, min(1, dot(m.row(row), unit)/math.Sqrt(square*m.squares[row])))
}

// normalize writes vector at unit length into unit, which holds zeros, and
// returns unit's dot product with itself.
func normalize(unit, vector []float32) float64 {
	length := math.Sqrt(dot(vector, vector))
	if length == 0 {
		return 0
	}
	for i, x := range vector {
		unit[i] = float32(float64(x) / length)
	}
	return dot(unit, unit)
}

// dot sums in a fixed order. A product of two float32 values is exact in
// float64, so a compiler that fuses multiply and add changes nothing.
func dot(a, b []float32) float64 {
	var s0, s1, s2, s3 float64
	b = b[:len(a)]
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += float64(a[0]) * float64(b[0])
		s1 += float64(a[1]) * float64(b[1])
		s2 += float64(a[2]) * float64(b[2])
		s3 += float64(a[3]) * float64(b[3])
	}
	for i, x := range a {
		s0 += float64(x) * float64(b[i])
	}
	return (s0 + s1) + (s2 + s3)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
