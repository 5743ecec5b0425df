package metrics

// averagePrecision is (1/M) · Σ h(i)/i over the ranks i ≤ k that hold a
// relevant document, where h(i) counts those up to i. The divisor is the number
// of relevant documents M even with a cutoff, as in trec_eval's map and map_cut.
func averagePrecision(v view) float64 {
	var hits, sum float64
	for _, p := range v.found {
		if p.rank <= v.k && p.grade >= v.threshold {
			hits++
			sum += hits / float64(p.rank)
		}
	}
	return ratio(sum, float64(v.relevant()))
}
