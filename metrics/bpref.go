package metrics

// bpref is (1/M) · Σ (1 − min(n, M) / min(N, M)) over the relevant documents
// retrieved. M documents are relevant, N are judged not relevant, and n of
// those precede the one in hand (Buckley and Voorhees, 2004; trec_eval's bpref).
func bpref(v view) float64 {
	relevant := v.relevant()
	bound := min(len(v.grades)-relevant, relevant)
	sum, above := 0.0, 0
	for _, p := range v.found {
		if p.grade < v.threshold {
			above++
		} else {
			sum += 1 - ratio(float64(min(above, relevant)), float64(bound))
		}
	}
	return ratio(sum, float64(relevant))
}
