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

// choiceFolds is the number of folds in the cross-validation of a choice. With fewer, a real
// lead is lost too often and the optimism is overstated; with more, the estimate
// only gets noisier. TestOptimismIsNearlyUnbiased measures what is left.
const choiceFolds = 10

// Choose picks the best sample. It estimates the optimism of that sample's value
// by repeated cross-validation of the choice itself.
func Choose(samples []Sample, seed, resamples int) (Choice, error) {
	if len(samples) == 0 || slices.ContainsFunc(samples, func(s Sample) bool { return !s.pairs(samples[0]) }) {
		return Choice{}, errUnpaired
	}
	values := make([]float64, len(samples))
	for k, s := range samples {
		values[k] = s.Value()
	}
	random := rand.New(rand.NewPCG(uint64(seed), uint64(samples[0].Len())))
	return Choice{
		Best:     highest(values),
		Optimism: optimism(samples, values, random, resamples),
		Shares:   shares(samples, random, resamples),
	}, nil
}

// highest returns the place of the first of the highest values.
func highest(values []float64) int {
	best := 0
	for k, value := range values {
		if value > values[best]+rounding {
			best = k
		}
	}
	return best
}

// optimism holds out one fold at a time and chooses again on the rest. It returns
// by how much the overall best beats that choice on the fold, on average.
//
// A system's value on a fold is taken as what the fold adds to its value on the rest. For a mean,
// that is the fold's mean. For a pooled metric, it avoids the bias that the metric has on few items.
func optimism(samples []Sample, values []float64, random *rand.Rand, resamples int) float64 {
	folds, best := min(choiceFolds, samples[0].Len()), highest(values)
	sums := make([][][]float64, len(samples)) // by system and stratum
	for k, s := range samples {
		for _, part := range s.strata {
			sums[k] = append(sums[k], part.sums())
		}
	}
	rounds, total := max(resamples/folds, 1), 0.0
	rest := make([]float64, len(samples))
	for range rounds {
		for _, held := range splitIntoFolds(samples[0], folds, random) {
			for k, s := range samples {
				rest[k] = 0
				for p, part := range s.strata {
					rest[k] += part.valueWithout(sums[k][p], held[p]...) / float64(len(s.strata))
				}
			}
			chosen := highest(rest)
			total += float64(float64(folds)*(values[best]-values[chosen])) + float64(float64(folds-1)*(rest[chosen]-rest[best]))
		}
	}
	if mean := total / float64(rounds*folds); mean > rounding {
		return mean
	}
	return 0
}

// splitIntoFolds returns for each fold its items of each stratum. A stratum's only item is in no fold.
func splitIntoFolds(s Sample, folds int, random *rand.Rand) [][][]int {
	byFold := make([][][]int, folds)
	for fold := range byFold {
		byFold[fold] = make([][]int, len(s.strata))
	}
	fold := 0
	for p, part := range s.strata {
		if part.len() == 1 {
			continue
		}
		for _, item := range random.Perm(part.len()) {
			byFold[fold][p] = append(byFold[fold][p], item)
			fold = (fold + 1) % folds
		}
	}
	return byFold
}

// shares returns how often each system is the best on a bootstrap resample.
func shares(samples []Sample, random *rand.Rand, resamples int) []float64 {
	wins, values := make([]float64, len(samples)), make([]float64, len(samples))
	var drawn, sums []float64
	for range resamples {
		clear(values)
		for p, first := range samples[0].strata {
			drawn, sums = zeros(drawn, first.len()), zeros(sums, first.width())
			countDraws(drawn, random.Uint64())
			for k, s := range samples {
				s.strata[p].weigh(drawn, sums)
				values[k] += s.strata[p].value(sums, len(drawn)) / float64(len(s.strata))
			}
		}
		wins[highest(values)]++
	}
	for k := range wins {
		wins[k] /= float64(max(resamples, 1))
	}
	return wins
}

// zeros returns n zeros, in the buffer if they fit.
func zeros(buffer []float64, n int) []float64 { return append(buffer[:0], make([]float64, n)...) }
