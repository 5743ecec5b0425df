package metrics

import "slices"

// A Sample is one system's results on one metric, item by item: what a paired
// test needs. Samples that are compared must have the same items in the same order.
type Sample struct {
	strata []stratum // the value is the unweighted mean of theirs
}

// Scores returns the sample of a metric that is the mean of these scores.
func Scores(scores []float64) Sample {
	return Sample{[]stratum{{scores: scores}}}
}

// Sample returns the named metric's sample, and the numbers of the items in it.
func (s *Sheet) Sample(metric string) (Sample, []int) {
	k := slices.IndexFunc(s.columns, func(c column) bool { return c.Name == metric })
	if k < 0 {
		return Sample{}, nil
	}
	c := s.columns[k].sample(s.items())
	if c.Kind == Label && c.Pool != nil && !c.ReadsProbabilities {
		c.stratum.right = pick(c.column.right, c.items)
	}
	return Sample{[]stratum{c.stratum}}, c.items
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
		return a.len() > 0 && a.len() == b.len() && a.width() == b.width() && (a.pool == nil) == (b.pool == nil)
	})
}

// A stratum is the items of one dataset: their scores, or their counts for a pool.
type stratum struct {
	scores []float64
	pool   *Pool
	kinds  []row   // the distinct rows, of which a label metric has few
	kindOf []int32 // by item
	right  []bool  // by item, for a pool of labels
}

func (s stratum) len() int { return len(s.scores) + len(s.kindOf) }

func (s stratum) row(i int) row { return s.kinds[s.kindOf[i]] }

// width is the number of statistics that are summed over items.
func (s stratum) width() int {
	if s.pool == nil {
		return 1
	}
	return s.pool.Width
}

// stat returns one statistic of item i.
func (s stratum) stat(i, index int) float64 {
	if s.pool == nil {
		return s.scores[i]
	}
	return s.row(i).at(index)
}

func (s stratum) sums() []float64 {
	sums := make([]float64, s.width())
	for _, score := range s.scores {
		sums[0] += score
	}
	for i := range s.kindOf {
		s.row(i).addTo(sums, 1)
	}
	return sums
}

// weigh sets sums to those of a resample that holds each item so many times.
func (s stratum) weigh(times, sums []float64) {
	clear(sums)
	if s.pool == nil {
		total := 0.0
		for i, score := range s.scores {
			total += float64(score * times[i])
		}
		sums[0] = total
		return
	}
	byKind := make([]float64, len(s.kinds))
	for i, kind := range s.kindOf {
		byKind[kind] += times[i]
	}
	for kind, r := range s.kinds {
		r.addTo(sums, byKind[kind])
	}
}

// value gives the metric from the summed statistics of n items.
func (s stratum) value(sums []float64, n int) float64 {
	if s.pool == nil {
		return sums[0] / float64(n)
	}
	if v := s.pool.Value(sums); !notFinite(v) {
		return v
	}
	return 0
}

// valueWithout gives the metric from the sums of all items, with some left out.
func (s stratum) valueWithout(sums []float64, items ...int) float64 {
	if s.pool == nil {
		rest := sums[0]
		for _, i := range items {
			rest -= s.scores[i]
		}
		return rest / float64(s.len()-len(items))
	}
	rest := slices.Clone(sums)
	for _, i := range items {
		s.row(i).addTo(rest, -1)
	}
	return s.value(rest, s.len()-len(items))
}

// withoutEach returns for each item the value of all the others.
func (s stratum) withoutEach() []float64 {
	sums, values := s.sums(), make([]float64, s.len())
	whole := s.value(sums, s.len())
	var byCount []float64
	if s.pool != nil && s.pool.contributions != nil {
		byCount = s.pool.contributions(sums)
	}
	for i := range values {
		switch {
		case byCount != nil:
			values[i] = whole
			for _, c := range s.row(i) {
				values[i] -= byCount[c.index]
			}
		case s.pool != nil && s.pool.contribution != nil:
			values[i] = whole - s.pool.contribution(sums, s.row(i))
		default:
			values[i] = s.valueWithout(sums, i)
		}
	}
	return values
}

// itemScores says how well each item went, or returns nil if the metric cannot tell.
func (s stratum) itemScores() []float64 {
	if s.pool == nil {
		return s.scores
	}
	scores, counts := make([]float64, s.len()), make([]float64, s.width())
	for i := range scores {
		switch {
		case s.pool.rowScore != nil:
			scores[i] = s.pool.rowScore(s.row(i))
		case s.pool.ItemScore != nil:
			clear(counts)
			s.row(i).addTo(counts, 1)
			scores[i] = s.pool.ItemScore(counts)
		case s.right == nil:
			return nil
		case s.right[i]:
			scores[i] = 1
		}
		if notFinite(scores[i]) {
			return nil
		}
	}
	return scores
}

// agrees reports whether two systems have the same statistics on item i.
func (s stratum) agrees(other stratum, i int) bool {
	if s.pool == nil {
		return s.scores[i] == other.scores[i]
	}
	return slices.Equal(s.row(i), other.row(i))
}
