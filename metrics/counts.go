package metrics

import (
	endian "encoding/binary"
	"math"
)

// A row is one item's counts for a pooled metric: those that are not zero, in
// order. An item concerns one label or two, however many the dataset has.
type row []count

type count struct {
	index int // among the pool's counts
	value float64
}

// rowOf counts an item.
func (p *Pool) rowOf(c Case) row {
	if p.row != nil {
		return p.row(c)
	}
	counts := make([]float64, p.Width)
	p.Count(c, counts)
	var r row
	for index, value := range counts {
		if value != 0 {
			r = append(r, count{index, value})
		}
	}
	return r
}

func (r row) at(index int) float64 {
	for _, c := range r {
		if c.index == index {
			return c.value
		}
	}
	return 0
}

// addTo adds the row to the sums, so many times. The conversion keeps fused
// multiply-add out, so that all processors agree.
func (r row) addTo(sums []float64, times float64) {
	for _, c := range r {
		sums[c.index] += float64(c.value * times)
	}
}

func (r row) minus(other row) row {
	var difference row
	for len(r)+len(other) > 0 {
		var next count
		switch {
		case len(other) == 0 || len(r) > 0 && r[0].index < other[0].index:
			next, r = r[0], r[1:]
		case len(r) == 0 || other[0].index < r[0].index:
			next, other = count{other[0].index, -other[0].value}, other[1:]
		default:
			next, r, other = count{r[0].index, r[0].value - other[0].value}, r[1:], other[1:]
		}
		if next.value != 0 {
			difference = append(difference, next)
		}
	}
	return difference
}

// A merger adds a pool's counts up into fewer.
type merger struct {
	places []int // of each count among the merged ones, or dropped
	width  int
}

const dropped = -1

func (m merger) sums(sums []float64) []float64 {
	merged := make([]float64, m.width)
	for index, sum := range sums {
		if place := m.places[index]; place != dropped {
			merged[place] += sum
		}
	}
	return merged
}

// row returns counts that are fit only to be added, since they may be out of order or share a place.
func (m merger) row(r row) (merged row) {
	for _, c := range r {
		if place := m.places[c.index]; place != dropped {
			merged = append(merged, count{place, c.value})
		}
	}
	return merged
}

// distinct returns the different rows in order of first appearance, and each row's place among them.
func distinct(rows []row) (kinds []row, kindOf []int32) {
	places, kindOf := map[string]int32{}, make([]int32, len(rows))
	var key []byte
	for i, r := range rows {
		key = key[:0]
		for _, c := range r {
			key = endian.LittleEndian.AppendUint64(endian.AppendUvarint(key, uint64(c.index)), math.Float64bits(c.value))
		}
		place, seen := places[string(key)]
		if !seen {
			place, kinds = int32(len(kinds)), append(kinds, r)
			places[string(key)] = place
		}
		kindOf[i] = place
	}
	return kinds, kindOf
}
