package metrics

import "slices"

// MeanOfRepeats returns the sample whose value is the mean of those of some repeats of a system on the same items of one
// dataset. The items stay the units that tests swap and resample, each with its results in all the repeats.
//
// For a pooled metric the counts of the repeats stand side by side. So two such samples can be
// compared only if they are of as many repeats; listing each repeat twice does not change the value.
func MeanOfRepeats(repeats []Sample) Sample {
	if len(repeats) == 1 {
		return repeats[0]
	}
	parts := make([]stratum, len(repeats))
	for k, repeat := range repeats {
		parts[k] = repeat.strata[0]
	}
	scores := meanItemScores(parts)
	if parts[0].pool == nil {
		return Scores(scores)
	}
	width, n := parts[0].width(), parts[0].len()
	scoreAt := width * len(parts) // after the counts stands how well the item went, for the wins and losses
	rows := make([]row, n)
	for i := range rows {
		for k, part := range parts {
			for _, c := range part.row(i) {
				rows[i] = append(rows[i], count{k*width + c.index, c.value})
			}
		}
		if scores != nil && scores[i] != 0 {
			rows[i] = append(rows[i], count{scoreAt, scores[i]})
		}
	}
	pool := &Pool{Width: scoreAt + 1, Value: func(sums []float64) float64 {
		total := 0.0
		for own := range slices.Chunk(sums[:scoreAt], width) {
			total += parts[0].value(own, n)
		}
		return total / float64(len(parts))
	}}
	if scores != nil {
		pool.rowScore = func(r row) float64 { return r.at(scoreAt) }
	}
	kinds, kindOf := distinct(rows)
	return Sample{[]stratum{{pool: pool, kinds: kinds, kindOf: kindOf}}}
}

// meanItemScores returns nil if the metric cannot tell how well one item went.
func meanItemScores(repeats []stratum) []float64 {
	means := make([]float64, repeats[0].len())
	for k, repeat := range repeats {
		scores := repeat.itemScores()
		if scores == nil {
			return nil
		}
		for i, score := range scores {
			means[i] += (score - means[i]) / float64(k+1) // a running mean is exact where the repeats agree
		}
	}
	return means
}
