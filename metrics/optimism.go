package metrics

import (
	"math/rand/v2"
	"slices"
)

// A Choice is the best of several systems on the same items.
type Choice struct {
	Best int // the first of those with the highest value

	// Optimism is by how much the best value is expected to exceed what that
	// system scores on new items, because luck took part in the choice.
	Optimism float64

	// Shares holds how often each system is the best on a resample of the items.
	Shares []float64
}

// Choose picks the best sample, and estimates how much that flatters it: each
// resample picks its own best, which is then scored on the items that the
// resample left out (Tsamardinos, Greasidou and Borboudakis, 2018). It errs on
// the high side when one system has a real but modest lead.
func Choose(samples []Sample, seed, resamples int) (Choice, error) {
	if len(samples) == 0 || slices.ContainsFunc(samples, func(s Sample) bool { return !s.pairs(samples[0]) }) {
		return Choice{}, errUnpaired
	}
	choice := Choice{Shares: make([]float64, len(samples))}
	values, systems := make([]float64, len(samples)), make([][]weighable, len(samples))
	for k, s := range samples {
		if values[k] = s.Value(); values[k] > values[choice.Best]+rounding {
			choice.Best = k
		}
		for _, part := range s.strata {
			systems[k] = append(systems[k], newWeighable(part))
		}
	}

	random := rand.New(rand.NewPCG(uint64(seed), uint64(samples[0].Len())))
	drawn := make([][]float64, len(samples[0].strata)) // how often each item is in the resample
	for k, part := range samples[0].strata {
		drawn[k] = make([]float64, part.len())
	}
	heldOut := make([]float64, len(samples)) // each system's total over the resamples
	heldOutOfBest, share := 0.0, 1/float64(resamples)
	for range resamples {
		for _, counts := range drawn {
			draw(counts, random)
		}
		var best int
		var bestIn, bestOut float64
		for k, parts := range systems {
			in, out := weigh(parts, drawn)
			if heldOut[k] += out; k == 0 || in > bestIn+rounding {
				best, bestIn, bestOut = k, in, out
			}
		}
		choice.Shares[best]++
		heldOutOfBest += bestOut
	}

	// A pooled metric is biased on the few items left out, chosen or not. That
	// bias is known for each system from all resamples, and is taken off.
	expected := float64(heldOutOfBest * share)
	for k := range samples {
		choice.Shares[k] /= float64(max(resamples, 1))
		expected += float64(choice.Shares[k] * (values[k] - float64(heldOut[k]*share)))
	}
	if optimism := values[choice.Best] - expected; optimism > rounding {
		choice.Optimism = optimism
	}
	return choice, nil
}

// draw counts a resample with replacement that leaves some item out, if there are two.
func draw(counts []float64, random *rand.Rand) {
	for {
		clear(counts)
		for range counts {
			counts[random.IntN(len(counts))]++
		}
		if len(counts) == 1 || slices.Contains(counts, 0) {
			return
		}
	}
}

// A weighable is a stratum ready to be summed under many weights.
type weighable struct {
	stratum
	rows          [][]float64 // the distinct ones
	kind          []int       // by item, a number in rows
	weights       [][2]float64
	inside, apart []float64
}

func newWeighable(s stratum) weighable {
	w := weighable{stratum: s, kind: make([]int, s.len()), inside: make([]float64, s.width), apart: make([]float64, s.width)}
	var distinct kinds
	for i := range w.kind {
		w.kind[i] = distinct.number(s.row(i))
	}
	w.rows, w.weights = distinct.rows, make([][2]float64, len(distinct.rows))
	return w
}

// weigh returns a system's value on a resample, and on the items left out of it.
func weigh(parts []weighable, drawn [][]float64) (in, out float64) {
	for p, w := range parts {
		clear(w.weights)
		clear(w.inside)
		clear(w.apart)
		left := 0.0
		for i, count := range drawn[p] {
			absent := 1 - min(count, 1)
			weight := &w.weights[w.kind[i]]
			weight[0], weight[1], left = weight[0]+count, weight[1]+absent, left+absent
		}
		for kind, row := range w.rows {
			for k, x := range row {
				w.inside[k] += float64(x * w.weights[kind][0])
				w.apart[k] += float64(x * w.weights[kind][1])
			}
		}
		in += w.value(w.inside, len(w.kind))
		out += w.value(w.apart, max(int(left), 1))
	}
	return in / float64(len(parts)), out / float64(len(parts))
}
