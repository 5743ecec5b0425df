package metrics

import "math"

// ndcg is Σ grade(i) / lg(i+1) over the ranks i ≤ k, divided by the same sum
// for the judged documents in their best order (Järvelin and Kekäläinen, 2002).
// The gain is the grade itself, as in trec_eval's ndcg and ndcg_cut.
func ndcg(v view) float64 {
	var gain, ideal float64
	for _, p := range v.found {
		if p.rank <= v.k && p.grade > 0 {
			gain += discounted(p.grade, p.rank)
		}
	}
	for i, grade := range v.grades {
		if i == v.k || grade == 0 {
			break
		}
		ideal += discounted(grade, i+1)
	}
	return ratio(gain, ideal)
}

func discounted(grade, rank int) float64 { return float64(grade) / math.Log2(float64(rank+1)) }
