package metrics

// The measures of this file count h(k), the relevant documents in the first k
// ranks. M is the number of relevant documents; with none, each measure is 0.

// recall is h(k)/M, trec_eval's recall.
func recall(v view) float64 { return ratio(v.hits(v.k), float64(v.relevant())) }

// precision is h(k)/k, even when fewer than k were retrieved: trec_eval's P.
func precision(v view) float64 { return v.hits(v.k) / float64(v.k) }

// success is 1 when h(k) > 0, trec_eval's success.
func success(v view) float64 { return min(v.hits(v.k), 1) }

// rPrecision is h(M)/M, trec_eval's Rprec.
func rPrecision(v view) float64 {
	m := v.relevant()
	return ratio(v.hits(m), float64(m))
}
