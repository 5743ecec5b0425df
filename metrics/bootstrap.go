package metrics

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// lanes is how many statistics share one pass over the random draws. Drawing
// costs as much as adding four numbers, and four sums still fit in registers.
const lanes = 4

// mostInLanes is the width above which one pass that adds whole rows is quicker than a lane for each count.
const mostInLanes = 24

// A lane is one statistic of one sample.
type lane struct {
	sample *sample
	stat   int
	sums   []float64 // of all the sample's statistics, resample after resample
}

// resample fills in the samples' replicates. The draws depend only on the seed
// and the number of items, and a lane's sums do not depend on its neighbours,
// so sharing a pass changes no result.
func resample(samples []*sample, seed, resamples int) {
	if resamples < 1 {
		return
	}
	whole, others := map[int][]*sample{}, map[int][]*sample{} // by their number of items
	for _, s := range samples {
		s.replicates = make([]float64, resamples)
		if s.isWhole() {
			whole[s.len()] = append(whole[s.len()], s)
		} else {
			others[s.len()] = append(others[s.len()], s)
		}
	}
	for n, all := range whole {
		if k := kindsOf(all); len(k.first)*fewestOfAKind <= n {
			k.resample(all, seed)
		} else {
			others[n] = append(others[n], all...)
		}
	}
	for _, all := range others {
		resampleInLanes(all, seed)
	}
}

// resampleInLanes fills in the replicates of samples that have equally many items.
func resampleInLanes(samples []*sample, seed int) {
	n, resamples := samples[0].len(), len(samples[0].replicates)
	var all []lane
	for _, s := range samples {
		if s.width() > mostInLanes {
			alone := []*sample{s}
			kindsOf(alone).resample(alone, seed)
			continue
		}
		sums := make([]float64, resamples*s.width())
		for stat := range s.width() {
			all = append(all, lane{s, stat, sums})
		}
	}
	rows := make([][lanes]float64, n)
	for pass := range slices.Chunk(all, lanes) {
		for k, l := range pass {
			for i := range rows {
				rows[i][k] = l.sample.stat(i, l.stat)
			}
		}
		starts := startsOfDraws(seed, n)
		for r := range resamples {
			sums := sumOfDraws(rows, starts.Uint64())
			for k, l := range pass {
				l.enter(r, sums[k])
			}
		}
	}
}

// enter keeps the lane's sum in resample r. A sample's last lane completes the replicate.
func (l lane) enter(r int, sum float64) {
	width := l.sample.width()
	sums := l.sums[r*width:][:width]
	sums[l.stat] = sum
	if l.stat == width-1 {
		l.sample.replicates[r] = l.sample.value(sums, l.sample.len())
	}
}

// startsOfDraws gives each resample of n items the state that its draws start from.
func startsOfDraws(seed, n int) *rand.PCG { return rand.NewPCG(uint64(seed), uint64(n)) }

// countDraws sets how often each item is drawn, by the same draws as sumOfDraws.
func countDraws(drawn []float64, state uint64) {
	clear(drawn)
	n := uint64(len(drawn))
	for i := uint64(0); i < n; i += 2 {
		var word uint64
		state, word = wyrand(state)
		drawn[(word>>32)*n>>32]++
		if i+1 < n {
			drawn[uint64(uint32(word))*n>>32]++
		}
	}
}

// sumOfDraws adds up len(rows) rows drawn with replacement. Each half of a
// random word picks one row, and the halves have sums of their own so that one
// addition need not wait for another.
func sumOfDraws(rows [][lanes]float64, state uint64) [lanes]float64 {
	n := uint64(len(rows))
	var a0, a1, a2, a3, b0, b1, b2, b3 float64
	var word uint64
	for range n / 2 {
		state, word = wyrand(state)
		a, b := &rows[(word>>32)*n>>32], &rows[uint64(uint32(word))*n>>32]
		a0, a1, a2, a3 = a0+a[0], a1+a[1], a2+a[2], a3+a[3]
		b0, b1, b2, b3 = b0+b[0], b1+b[1], b2+b[2], b3+b[3]
	}
	if n%2 == 1 {
		_, word = wyrand(state)
		a := &rows[(word>>32)*n>>32]
		a0, a1, a2, a3 = a0+a[0], a1+a[1], a2+a[2], a3+a[3]
	}
	return [lanes]float64{a0 + b0, a1 + b1, a2 + b2, a3 + b3}
}

// wyrandStep is all that a word adds to the state, so any word can be had without those before it.
const wyrandStep = 0xa0761d6478bd642f

// wyrand is Wang Yi's generator. At one multiplication a word it is several
// times as fast here as those of math/rand/v2.
func wyrand(state uint64) (next, word uint64) {
	next = state + wyrandStep
	high, low := bits.Mul64(next, next^0xe7037ed1a0b428db)
	return next, high ^ low
}

// interval returns the 2.5th and 97.5th percentiles of the replicates' values.
func (s *sample) interval(value float64) [2]float64 {
	if len(s.replicates) == 0 {
		return [2]float64{value, value}
	}
	values := slices.Sorted(slices.Values(s.replicates))
	low, high := quantile(values, 0.025), quantile(values, 0.975)
	// Equal items give sums that differ by rounding alone, which must not leave the value outside.
	if value < low && low-value < rounding || value > high && value-high < rounding {
		return [2]float64{min(low, value), max(high, value)}
	}
	return [2]float64{low, high}
}

// quantile interpolates between neighbours, as NumPy does by default. The
// conversions keep fused multiply-add out, so that all processors agree.
func quantile(sorted []float64, p float64) float64 {
	position := float64(p * float64(len(sorted)-1))
	i := int(position)
	step := sorted[min(i+1, len(sorted)-1)] - sorted[i]
	return sorted[i] + float64(step*(position-float64(i)))
}
