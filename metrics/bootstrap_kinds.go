package metrics

import (
	"math"
	"slices"
)

// fewestOfAKind is the mean number of items of a kind from which counting kinds is quicker than lanes.
const fewestOfAKind = 4

// kinds sorts items by their statistics in some samples. All the label metrics of a cell go by an item's
// gold and predicted label, so a resample is just the count of each such pair, and one pass serves them all.
type kinds struct {
	of    []int32 // by item
	first []int   // by kind, the first item of it
}

// isWhole reports whether every statistic is a small whole number, so that their sums are exact in any order.
func (s stratum) isWhole() bool {
	inexact := func(x float64) bool { return x != math.Trunc(x) || math.Abs(x) > 1<<20 }
	return !slices.ContainsFunc(s.scores, inexact) && !slices.ContainsFunc(s.kinds, func(r row) bool {
		return slices.ContainsFunc(r, func(c count) bool { return inexact(c.value) })
	})
}

// kindsOf sorts the items of samples that have equally many. Kinds are numbered in order of first appearance.
func kindsOf(samples []*sample) kinds {
	k := kinds{of: make([]int32, samples[0].len())}
	for _, s := range samples {
		numbers := map[uint64]int32{}
		k.first = k.first[:0]
		for i, before := range k.of {
			key := uint64(before)<<32 | uint64(uint32(s.kind(i)))
			number, seen := numbers[key]
			if !seen {
				number = int32(len(k.first))
				numbers[key], k.first = number, append(k.first, i)
			}
			k.of[i] = number
		}
	}
	return k
}

// kind is the same for items with the same statistics. It needs a pool, or whole scores.
func (s stratum) kind(i int) int32 {
	if s.pool == nil {
		return int32(s.scores[i])
	}
	return s.kindOf[i]
}

// resample fills in the replicates of the samples that the kinds are of.
func (k kinds) resample(samples []*sample, seed int) {
	starts, drawn := startsOfDraws(seed, len(k.of)), make([][2]int32, len(k.first))
	var sums []float64
	for r := range samples[0].replicates {
		k.countDraws(drawn, starts.Uint64())
		for _, s := range samples {
			sums = append(sums[:0], make([]float64, s.width())...)
			for kind, i := range k.first {
				times := float64(drawn[kind][0] + drawn[kind][1])
				if s.pool == nil {
					sums[0] += float64(s.scores[i] * times)
				} else {
					s.row(i).addTo(sums, times)
				}
			}
			s.replicates[r] = s.value(sums, s.len())
		}
	}
}

// countDraws sets how often each kind is drawn, by the same draws as sumOfDraws. The halves of a word count apart, as they do there.
func (k kinds) countDraws(drawn [][2]int32, state uint64) {
	clear(drawn)
	of, n := k.of, uint64(len(k.of))
	var word uint64
	for range n / 2 {
		state, word = wyrand(state)
		drawn[of[(word>>32)*n>>32]][0]++
		drawn[of[uint64(uint32(word))*n>>32]][1]++
	}
	if n%2 == 1 {
		_, word = wyrand(state)
		drawn[of[(word>>32)*n>>32]][0]++
	}
}
