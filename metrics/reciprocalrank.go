package metrics

// reciprocalRank is 1/i for the first rank i ≤ k that holds a relevant
// document, and 0 without one: trec_eval's recip_rank.
func reciprocalRank(v view) float64 {
	for _, p := range v.found {
		if p.rank <= v.k && p.grade >= v.threshold {
			return 1 / float64(p.rank)
		}
	}
	return 0
}
