package metrics

// Sweep returns the metric's value on the cases of before, and then after each in turn has been
// replaced by its counterpart in after, which has the same gold. A step takes no longer when there are more cases.
func (m Metric) Sweep(before, after []Case) []float64 {
	sampleOf := func(cases []Case) *sample {
		sheet := NewSheet([]Metric{m}, len(cases))
		for i, c := range cases {
			sheet.Score(i, c)
		}
		return sheet.columns[0].sample(sheet.items())
	}
	from, to := sampleOf(before), sampleOf(after)
	sums, next := from.sums(), 0 // among the cases that the metric covers
	values := []float64{from.value(sums, from.len())}
	for _, covered := range from.covered {
		if covered {
			if m.Pool == nil {
				sums[0] += to.scores[next] - from.scores[next]
			} else {
				to.row(next).minus(from.row(next)).addTo(sums, 1)
			}
			next++
		}
		values = append(values, from.value(sums, from.len()))
	}
	return values
}
