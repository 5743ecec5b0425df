package metrics

import (
	"fmt"
	"slices"
	"strings"
)

// accuracy is 1 for the gold label and 0 for any other.
func accuracy(c Case) float64 {
	if c.Prediction.Label == c.Gold.Label {
		return 1
	}
	return 0
}

// A confusion holds one label's counts.
type confusion []float64

const (
	truePositives = iota
	falsePositives
	falseNegatives
	confusionWidth
)

// precision is TP / (TP + FP). It, recall and f1 are 0 where undefined, as in scikit-learn.
func (n confusion) precision() float64 {
	return ratio(n[truePositives], n[truePositives]+n[falsePositives])
}

// recall is TP / (TP + FN).
func (n confusion) recall() float64 {
	return ratio(n[truePositives], n[truePositives]+n[falseNegatives])
}

// f1 is 2 TP / (2 TP + FP + FN).
func (n confusion) f1() float64 {
	return ratio(2*n[truePositives], 2*n[truePositives]+n[falsePositives]+n[falseNegatives])
}

// confusionPool returns a pool with a confusion for each of so many labels, side by side.
func confusionPool(labels int, rowOf func(Case) row, value func(sums []float64) float64) *Pool {
	return &Pool{
		Width: labels * confusionWidth, Value: value, row: rowOf, caution: rareOutcome,
		Count: func(c Case, counts []float64) { rowOf(c).addTo(counts, 1) },
	}
}

// failedField ends the signature of a metric that counts a failure as the wrong label.
const failedField = "|failed:wrong"

// perLabel defines a measure of one label against all others. An item without
// a label is wrong about it: a miss if it is the gold, and else a false positive.
func perLabel(name, help string, measure func(confusion) float64) Definition {
	hit, falseAlarm, miss := row{{truePositives, 1}}, row{{falsePositives, 1}}, row{{falseNegatives, 1}}
	return Definition{Name: name, Help: help, Kind: Label, Build: func(r Request) (Metric, error) {
		rowOf := func(c Case) row {
			gold, said := c.Gold.Label == r.Label, c.Prediction.Label == r.Label
			switch {
			case gold && said:
				return hit
			case gold:
				return miss
			case said, c.Prediction.Label == "":
				return falseAlarm
			}
			return nil
		}
		pool := confusionPool(1, rowOf, func(sums []float64) float64 { return measure(sums) })
		pool.ItemScore = func(counts []float64) float64 { return -counts[falsePositives] - counts[falseNegatives] }
		return Metric{Signature: "undefined:0" + failedField, Pool: pool}, nil
	}}
}

func macroF1() Definition {
	const help = "unweighted mean of F1 over the fixed label set"
	return Definition{Name: "macro-F1", Help: help, Kind: Label, Build: func(r Request) (Metric, error) {
		return macro(r.Labels, "none", func(Case) bool { return true }), nil
	}}
}

// macro is the unweighted mean of F1 over the fixed label set, which is
// scikit-learn's f1_score with labels= and average="macro". A failure is a miss
// for its gold label and adds no label. With two labels it counts as the other.
func macro(labels []string, evidence string, accept func(Case) bool) Metric {
	// Sorted, so that the order in which a file shows its labels cannot move the last digit.
	set := labelSet{slices.Sorted(slices.Values(labels)), accept}
	pool := confusionPool(len(labels), set.rowOf, set.meanF1)
	pool.Caveat, pool.rowScore, pool.contribution = set.unseen, rightAnswers, set.contribution
	signature := fmt.Sprintf("labels:%s|evidence:%s|undefined:0", strings.Join(set.labels, ","), evidence)
	if len(labels) == 2 {
		signature += failedField
	}
	return Metric{Signature: signature, Pool: pool, Caveat: set.outside}
}

// A labelSet keeps a confusion for each label.
type labelSet struct {
	labels []string // sorted
	accept func(Case) bool
}

// rowOf counts a right answer that is not accepted as a false positive and no false negative.
func (s labelSet) rowOf(c Case) row {
	gold, hasGold := slices.BinarySearch(s.labels, c.Gold.Label)
	said, hasSaid := slices.BinarySearch(s.labels, c.Prediction.Label)
	if c.Prediction.Label == "" && hasGold && len(s.labels) == 2 {
		said, hasSaid = 1-gold, true
	}
	right := hasGold && hasSaid && said == gold
	if right && s.accept(c) {
		return row{{gold*confusionWidth + truePositives, 1}}
	}
	r := make(row, 0, 2)
	if hasSaid {
		r = append(r, count{said*confusionWidth + falsePositives, 1})
	}
	if hasGold && !right {
		r = append(r, count{gold*confusionWidth + falseNegatives, 1})
	}
	slices.SortFunc(r, func(a, b count) int { return a.index - b.index })
	return r
}

func (s labelSet) meanF1(sums []float64) float64 {
	total := 0.0
	for i := range s.labels {
		total += confusion(sums[i*confusionWidth:]).f1()
	}
	return ratio(total, float64(len(s.labels)))
}

// contribution looks only at the labels that the item concerns.
func (s labelSet) contribution(sums []float64, r row) float64 {
	total := 0.0
	for _, c := range r {
		outcome := c.index % confusionWidth
		with := confusion(sums[c.index-outcome:])
		without := [confusionWidth]float64(with)
		without[outcome] -= c.value
		total += with.f1() - confusion(without[:]).f1()
	}
	return ratio(total, float64(len(s.labels)))
}

func rightAnswers(r row) float64 {
	if len(r) > 0 && r[0].index%confusionWidth == truePositives {
		return 1
	}
	return 0
}

func (s labelSet) unseen(sums []float64) string {
	var unseen []string
	for i, label := range s.labels {
		if slices.Max(sums[i*confusionWidth:][:confusionWidth]) == 0 {
			unseen = append(unseen, label)
		}
	}
	if unseen == nil {
		return ""
	}
	return fmt.Sprintf("no item has or is given the labels %q; each still counts in the mean, with an F1 of 0", unseen)
}

func (s labelSet) outside(c Case) string {
	if _, found := slices.BinarySearch(s.labels, c.Gold.Label); found {
		return ""
	}
	return "the gold label is not in the label set"
}
