package metrics

import (
	endian "encoding/binary"
	"math"
	"slices"
)

// A Sample is one system's results on one metric, item by item: what a paired
// test needs. Samples that are compared must have the same items in the same order.
type Sample struct {
	strata []stratum // the value is the unweighted mean of theirs
}

// A stratum is the items of one dataset.
type stratum struct {
	pool  *Pool // nil for a mean over items
	width int
	stats []float64 // width for each item
}

// Scores returns the sample of a metric that is the mean of these scores.
func Scores(scores []float64) Sample {
	return Sample{[]stratum{{width: 1, stats: scores}}}
}

// Sample returns the named metric's sample, and the numbers of the items in it.
func (s *Sheet) Sample(metric string) (Sample, []int) {
	k := slices.IndexFunc(s.columns, func(c column) bool { return c.Name == metric })
	if k < 0 {
		return Sample{}, nil
	}
	c := s.columns[k].sample()
	stats := make([]float64, 0, len(c.items)*c.width)
	for _, i := range c.items {
		stats = append(stats, c.row(i)...)
	}
	return Sample{[]stratum{{c.Pool, c.width, stats}}}, c.items
}

// Average returns the sample whose value is the unweighted mean of the values
// on several datasets, such as one for each language.
func Average(samples ...Sample) Sample {
	var all Sample
	for _, s := range samples {
		all.strata = append(all.strata, s.strata...)
	}
	return all
}

// Value returns the metric's value.
func (s Sample) Value() float64 {
	total := 0.0
	for _, part := range s.strata {
		total += part.value(part.sums(), part.len())
	}
	return ratio(total, float64(len(s.strata)))
}

// Len returns the number of items.
func (s Sample) Len() int {
	n := 0
	for _, part := range s.strata {
		n += part.len()
	}
	return n
}

// pairs reports whether the samples have items, and have the same shape.
func (s Sample) pairs(other Sample) bool {
	return len(s.strata) > 0 && slices.EqualFunc(s.strata, other.strata, func(a, b stratum) bool {
		return len(a.stats) > 0 && len(a.stats) == len(b.stats) && a.width == b.width && (a.pool == nil) == (b.pool == nil)
	})
}

func (s stratum) len() int            { return len(s.stats) / max(s.width, 1) }
func (s stratum) row(i int) []float64 { return s.stats[i*s.width : (i+1)*s.width] }

func (s stratum) sums() []float64 {
	sums := make([]float64, s.width)
	for i := range s.len() {
		for k, x := range s.row(i) {
			sums[k] += x
		}
	}
	return sums
}

func (s stratum) value(sums []float64, n int) float64 { return valueOf(s.pool, sums, n) }

// merit says how well item i went, so that two systems can be ranked on it.
func (s stratum) merit(i int) float64 {
	if s.pool != nil && s.pool.merit != nil {
		return s.pool.merit(s.row(i))
	}
	return s.value(s.row(i), 1)
}

// kinds numbers the distinct rows of counts. A pooled metric has few: one for
// each cell of the confusion matrix.
type kinds struct {
	rows    [][]float64 // in order of first appearance
	numbers map[string]int
	key     []byte
}

func (k *kinds) number(row []float64) int {
	k.key = k.key[:0]
	for _, x := range row {
		k.key = endian.LittleEndian.AppendUint64(k.key, math.Float64bits(x))
	}
	number, ok := k.numbers[string(k.key)]
	if !ok {
		if k.numbers == nil {
			k.numbers = map[string]int{}
		}
		number = len(k.rows)
		k.numbers[string(k.key)], k.rows = number, append(k.rows, slices.Clone(row))
	}
	return number
}
