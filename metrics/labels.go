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

// count files an item under a label. A right answer that is not accepted is a
// false positive and no false negative.
func (n confusion) count(c Case, label string, accepted bool) {
	switch gold, said := c.Gold.Label == label, c.Prediction.Label == label; {
	case said && gold && accepted:
		n[truePositives]++
	case said:
		n[falsePositives]++
	case gold:
		n[falseNegatives]++
	}
}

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

func perLabel(name, help string, measure func(confusion) float64) Definition {
	return Definition{Name: name, Help: help, Kind: Label, Build: func(r Request) (Metric, error) {
		return Metric{Signature: "undefined:0", Pool: &Pool{
			Width:   confusionWidth,
			Count:   func(c Case, counts []float64) { confusion(counts).count(c, r.Label, true) },
			Value:   func(sums []float64) float64 { return measure(sums) },
			merit:   func(counts []float64) float64 { return -counts[falsePositives] - counts[falseNegatives] },
			caution: rareOutcome,
		}}, nil
	}}
}

func macroF1() Definition {
	return Definition{Name: "macro-F1", Help: "unweighted mean of F1 over the fixed label set", Kind: Label, Build: func(r Request) (Metric, error) {
		return macro(r.Labels, "none", func(Case) bool { return true }), nil
	}}
}

// macro is the unweighted mean of F1 over the fixed label set, which is
// scikit-learn's f1_score with labels= and average="macro".
func macro(labels []string, evidence string, accept func(Case) bool) Metric {
	// Sorted, so that the order in which a file shows its labels cannot move the last digit.
	set := labelSet{slices.Sorted(slices.Values(labels)), accept}
	return Metric{
		Signature: fmt.Sprintf("labels:%s|evidence:%s|undefined:0", strings.Join(set.labels, ","), evidence),
		Pool:      &Pool{Width: len(set.labels) * confusionWidth, Count: set.count, Value: set.meanF1, Caveat: set.unseen, caution: rareOutcome},
		Caveat:    set.outside,
	}
}

// A labelSet keeps a confusion for each label, side by side.
type labelSet struct {
	labels []string
	accept func(Case) bool
}

func (s labelSet) count(c Case, counts []float64) {
	accepted := s.accept(c)
	for i, label := range s.labels {
		confusion(counts[i*confusionWidth:]).count(c, label, accepted)
	}
}

func (s labelSet) meanF1(sums []float64) float64 {
	total := 0.0
	for i := range s.labels {
		total += confusion(sums[i*confusionWidth:]).f1()
	}
	return ratio(total, float64(len(s.labels)))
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
	if slices.Contains(s.labels, c.Gold.Label) {
		return ""
	}
	return "the gold label is not in the label set"
}
