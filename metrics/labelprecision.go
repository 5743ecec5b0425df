package metrics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func labelAveragePrecision() Definition {
	const help = "average precision of the items, ranked by their probability of one label"
	return Definition{Name: "AP:LABEL", Help: help, Kind: Label, Build: func(r Request) (Metric, error) {
		return ofProbabilities("undefined:0", curves{r.Label}.pool()), nil
	}}
}

func macroAveragePrecision() Definition {
	const help = "unweighted mean of AP over the fixed label set"
	return Definition{Name: "macro-AP", Help: help, Kind: Label, Build: func(r Request) (Metric, error) {
		labels := curves(slices.Sorted(slices.Values(r.Labels)))
		return ofProbabilities("labels:"+strings.Join(labels, ",")+"|undefined:0", labels.pool()), nil
	}}
}

// curves are the labels whose curves lie side by side in a pool's counts.
//
// The items are counted by rank, and not by probability. So when the randomization test swaps two
// systems' answers it swaps ranks, and the scales of their probabilities play no part (Venkatraman and Begg, 1996).
type curves []string

func (labels curves) pool() *Pool {
	return &Pool{
		row: labels.rowOf, rank: labels.rank, Value: labels.mean, contributions: labels.contributions,
		merge: labels.mergeRanks, Caveat: labels.unseen, caution: labels.rare,
	}
}

// unranked stands for the probability of an item that has none.
const unranked = -1

// rowOf has an entry for each label: the item's probability of it, at an odd index if that is its gold.
func (labels curves) rowOf(c Case) row {
	r := make(row, len(labels))
	for k, label := range labels {
		r[k] = count{2 * k, c.Prediction.Probabilities[label]}
		if len(c.Prediction.Probabilities) == 0 || !isProbability(r[k].value) {
			r[k].value = unranked
		}
		if c.Gold.Label == label {
			r[k].index++
		}
	}
	return r
}

// rank turns the rows of a sample into counts on the curves. Items that tie share their middle rank.
func (labels curves) rank(rows []row) (ranked []row, width int) {
	ranked, order, span := make([]row, len(rows)), make([]int, len(rows)), 2*(len(rows)+1)
	for i := range rows {
		ranked[i], order[i] = make(row, len(labels)), i
	}
	for k := range labels {
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(rows[j][k].value, rows[i][k].value) })
		for first, end := 0, 0; first < len(order); first = end {
			probability := rows[order[first]][k].value
			for end < len(order) && rows[order[end]][k].value == probability {
				end++
			}
			rank := (first + 1 + end) / 2
			if probability == unranked {
				rank = 0
			}
			for _, i := range order[first:end] {
				ranked[i][k] = count{k*span + 2*rank + rows[i][k].index%2, 1}
			}
		}
	}
	return ranked, len(labels) * span
}

func (labels curves) curve(sums []float64, k int) curve {
	span := len(sums) / len(labels)
	return sums[k*span:][:span]
}

func (labels curves) mean(sums []float64) float64 {
	total := 0.0
	for k := range labels {
		total += labels.curve(sums, k).averagePrecision()
	}
	return ratio(total, float64(len(labels)))
}

// mergeRanks joins each rank at which neither system has a positive to the next one, since precision is taken only at positives.
func (labels curves) mergeRanks(a, b []float64) merger {
	span, longest := len(a)/len(labels), 0
	m := merger{places: make([]int, len(a))}
	for first := 0; first < len(a); first += span {
		rank := 0
		for i := first; i < first+span; i += 2 {
			m.places[i], m.places[i+1] = 2*rank, 2*rank+1
			if i == first || a[i+1]+b[i+1] > 0 {
				rank++
			}
		}
		longest = max(longest, 2*(rank+1))
	}
	for i := range m.places {
		m.places[i] += i / span * longest
	}
	m.width = len(labels) * longest
	return m
}

func (labels curves) contributions(sums []float64) []float64 {
	all := make([]float64, 0, len(sums))
	for k := range labels {
		c := labels.curve(sums, k)
		whole := c.averagePrecision()
		for _, rest := range c.withoutEach() {
			all = append(all, (whole-rest)/float64(len(labels)))
		}
	}
	return all
}

func (labels curves) unseen(sums []float64) string {
	var unseen []string
	for k, label := range labels {
		if labels.curve(sums, k).positives() == 0 {
			unseen = append(unseen, label)
		}
	}
	if unseen == nil {
		return ""
	}
	return fmt.Sprintf("no item has the labels %q, so their average precision is 0", unseen)
}

func (labels curves) rare(sums []float64) string {
	for k := range labels {
		if labels.curve(sums, k).positives() < fewOutcomes {
			return fmt.Sprintf("fewer than %d items have a label", fewOutcomes)
		}
	}
	return ""
}

// A curve counts the negatives and then the positives at each rank. Rank 0 holds the items
// without probabilities: its negatives come before all others, and its positives are never found.
type curve []float64

func (c curve) positives() float64 {
	total := 0.0
	for i := 1; i < len(c); i += 2 {
		total += c[i]
	}
	return total
}

// averagePrecision is Σ (Rₖ − Rₖ₋₁) Pₖ over the ranks, which is scikit-learn's average_precision_score.
func (c curve) averagePrecision() float64 {
	sum, found, seen := 0.0, 0.0, c[0]
	for i := 3; i < len(c); i += 2 {
		found, seen = found+c[i], seen+c[i-1]+c[i]
		if seen > 0 { // a rank without positives adds 0, which is quicker than a branch that cannot be predicted
			sum += c[i] * found / seen
		}
	}
	return ratio(sum, found+c[1])
}

// withoutEach returns, for each count that is not zero, the average precision with one item less there.
func (c curve) withoutEach() []float64 {
	positives, without := c.positives(), make([]float64, len(c))
	found, seen := positives-c[1], -c[1]
	for _, n := range c {
		seen += n
	}
	// From the last rank up: by how much the sum of precisions changes if a negative goes, or a positive.
	var lessNegative, lessPositive float64
	sum := float64(c.averagePrecision() * positives)
	for i := len(c) - 2; i >= 2; i -= 2 {
		own, lowered := ratio(c[i+1]*found, seen), ratio(found-1, seen-1)
		lessNegative += ratio(c[i+1]*found, seen-1) - own
		lessPositive += float64(c[i+1]*lowered) - own
		without[i], without[i+1] = ratio(sum+lessNegative, positives), ratio(sum+lessPositive-lowered, positives-1)
		found, seen = found-c[i+1], seen-c[i]-c[i+1]
	}
	without[0], without[1] = ratio(sum+lessNegative, positives), ratio(sum, positives-1)
	return without
}
