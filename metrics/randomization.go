package metrics

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// randomize returns the p-value of the paired randomization test: how often the
// difference is as large as the one observed when a coin decides, for each
// item, whether the two systems swap answers (Noreen, 1989).
//
// Only the items on which the systems differ get a coin. If they are so few that
// every way of swapping fits in the resamples, each is tried once and p is exact.
func randomize(observed float64, a, b Sample, seed, resamples int) float64 {
	differing, total := make([][]int, len(a.strata)), 0
	for k, first := range a.strata {
		for i := range first.len() {
			if !first.agrees(b.strata[k], i) {
				differing[k] = append(differing[k], i)
			}
		}
		total += len(differing[k])
	}
	c := &coins{exact: total < bits.Len(uint(resamples)), state: rand.NewPCG(uint64(seed), uint64(total)).Uint64()}
	if c.exact {
		resamples = 1 << total
	}
	c.resamples = resamples

	differences := make([]float64, resamples) // summed over the strata
	for k, first := range a.strata {
		if first.pool == nil {
			swapScores(differences, first, b.strata[k], differing[k], c)
		} else {
			swapCounts(differences, first, b.strata[k], differing[k], c)
		}
	}
	threshold, extreme := (math.Abs(observed)-rounding)*float64(len(a.strata)), 0
	for _, d := range differences {
		if math.Abs(d) >= threshold {
			extreme++
		}
	}
	if c.exact {
		return float64(extreme) / float64(resamples)
	}
	return float64(extreme+1) / float64(resamples+1) // the observed order counts too, so p is never 0
}

// coins decides which items swap answers in each resample.
type coins struct {
	exact     bool
	resamples int
	state     uint64
	used      int
}

const coinsInWord = 64

// A toss is the coins of up to a word's worth of items, in every resample.
type toss struct {
	exact       bool
	used        int
	state, mask uint64
}

// toss returns the coins of the next n items.
func (c *coins) toss(n int) toss {
	t := toss{c.exact, c.used, c.state, uint64(1)<<n - 1}
	c.state, c.used = c.state+uint64(c.resamples)*wyrandStep, c.used+n
	return t
}

// word has a bit for each item, which is set if it swaps in resample r.
func (t *toss) word(r int) uint64 {
	if t.exact {
		return uint64(r) >> t.used & t.mask
	}
	_, word := wyrand(t.state + uint64(r)*wyrandStep)
	return word & t.mask
}

// swapScores adds each resample's difference of means. The 256 ways in which
// eight items can swap are summed beforehand, so a byte of coins costs one addition.
func swapScores(differences []float64, a, b stratum, items []int, c *coins) {
	var tables [coinsInWord / 8][256]float64
	for chunk := range slices.Chunk(items, coinsInWord) {
		var gains [coinsInWord]float64
		for k, i := range chunk {
			gains[k] = (a.scores[i] - b.scores[i]) / float64(a.len())
		}
		for t := range tables {
			table := &tables[t]
			table[0] = 0
			for bit, gain := range gains[8*t : 8*t+8] {
				for way := range 1 << bit {
					table[way], table[way|1<<bit] = table[way]+gain, table[way]-gain
				}
			}
		}
		toss := c.toss(len(chunk))
		for r := range differences {
			w := toss.word(r)
			differences[r] += (tables[0][byte(w)] + tables[1][byte(w>>8)]) + (tables[2][byte(w>>16)] + tables[3][byte(w>>24)]) +
				((tables[4][byte(w>>32)] + tables[5][byte(w>>40)]) + (tables[6][byte(w>>48)] + tables[7][byte(w>>56)]))
		}
	}
}

// swapCounts adds each resample's difference of a pooled metric, recomputed from both systems' counts.
func swapCounts(differences []float64, a, b stratum, items []int, c *coins) {
	swaps := swapsOf(a, b, items, c)
	sumsA, sumsB, n := a.sums(), b.sums(), a.len()
	if a.pool.merge != nil && b.pool.merge != nil {
		m := a.pool.merge(sumsA, sumsB)
		sumsA, sumsB = m.sums(sumsA), m.sums(sumsB)
		for k := range swaps {
			swaps[k].move = m.row(swaps[k].move)
		}
	}
	moved, first, second := make([]octet, len(sumsA)), make([]float64, len(sumsA)), make([]float64, len(sumsA))
	for start := 0; start < len(differences); start += len(octet{}) {
		clear(moved)
		for k := range swaps {
			swaps[k].addTo(moved, start)
		}
		for r := range min(len(octet{}), len(differences)-start) {
			for k := range moved {
				x := moved[k][r]
				first[k], second[k] = sumsA[k]-x, sumsB[k]+x
			}
			differences[start+r] += a.value(first, n) - b.value(second, n)
		}
	}
}

// A swap is some items that would move the same counts. They go together, since all that matters is how many of them swap.
type swap struct {
	toss toss
	move row // from a to b
}

func swapsOf(a, b stratum, items []int, c *coins) (swaps []swap) {
	moves := make([]row, len(items))
	for k, i := range items {
		moves[k] = a.row(i).minus(b.row(i))
	}
	kinds, kindOf := distinct(moves)
	sizes := make([]int, len(kinds))
	for _, kind := range kindOf {
		sizes[kind]++
	}
	for kind, size := range sizes {
		for ; size > 0; size -= coinsInWord {
			swaps = append(swaps, swap{c.toss(min(size, coinsInWord)), kinds[kind]})
		}
	}
	return swaps
}

// An octet is one count in eight consecutive resamples. Their sums do not wait for one another, and a move is read once for all.
type octet [8]float64

// addTo adds the counts that the swap moves in the resamples from start on. The conversions keep fused multiply-add out.
func (s *swap) addTo(moved []octet, start int) {
	var words [len(octet{})]uint64
	for r := range words {
		words[r] = s.toss.word(start + r)
	}
	var times octet
	for r := range times { // apart from the loop above, since counting bits may call a function, around which registers are saved
		times[r] = float64(bits.OnesCount64(words[r]))
	}
	for _, c := range s.move {
		sums := &moved[c.index]
		sums[0] += float64(c.value * times[0])
		sums[1] += float64(c.value * times[1])
		sums[2] += float64(c.value * times[2])
		sums[3] += float64(c.value * times[3])
		sums[4] += float64(c.value * times[4])
		sums[5] += float64(c.value * times[5])
		sums[6] += float64(c.value * times[6])
		sums[7] += float64(c.value * times[7])
	}
}
