package datasets

import (
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// manyRows is how many rows it takes for a column of codes not to have the counts of the gold's labels by chance.
const manyRows = 30

// refuseMovedLabels stops a file with a column that has the gold's labels, each as often, in another order.
//
// A second system may predict each label as often by chance. So the order stands if that column or the
// predictions agree with the gold more than halfway from chance to perfect, unless the two are the same.
func (p *pairing) refuseMovedLabels(order []int) error {
	if len(order) != len(p.gold.Items) || slices.Contains(order, noItem) || p.gold.Items[0].Gold.Label == "" {
		return nil
	}
	spellings := p.gold.Spellings()
	gold, predicted := make([]string, len(order)), make([]string, len(order))
	for row, item := range order {
		gold[row], predicted[row] = p.gold.Items[item].Gold.Label, spellings[FoldLabel(p.answers[row].Label)]
	}
	counts := countsOf(gold)
	for _, own := range p.columns {
		labels := asLabels(own, spellings, counts)
		if labels == nil || slices.Equal(labels, gold) {
			continue
		}
		if slices.Equal(labels, predicted) || max(kappa(labels, gold), kappa(predicted, gold)) < 0.5 {
			return fault.Inputf("%s: the column %q has the gold's labels, each as often, in another order, %s. "+
				"If it is no copy of the gold, remove it", p.file.Name, own.Name, outOfOrder)
		}
	}
	return nil
}

// asLabels returns a column as labels, or nil unless it has each as often as the gold does.
// A code, such as 0 or 1, stands for the one label that has its count.
func asLabels(own *column, spellings map[string]string, goldCounts map[string]int) []string {
	counts := countsOf(own.Values)
	if len(counts) != len(goldCounts) {
		return nil
	}
	byCount, labelOf := map[int]string{}, map[string]string{}
	for label, n := range goldCounts {
		byCount[n] = label
	}
	for value, n := range counts {
		labelOf[value] = spellings[FoldLabel(value)]
		if labelOf[value] == "" && len(own.Values) >= manyRows && len(byCount) == len(goldCounts) {
			labelOf[value] = byCount[n]
		}
	}
	labels := make([]string, len(own.Values))
	for row, value := range own.Values {
		labels[row] = labelOf[value]
	}
	if !maps.Equal(countsOf(labels), goldCounts) {
		return nil
	}
	return labels
}

func countsOf(values []string) map[string]int {
	counts := map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	return counts
}

// kappa is Cohen's measure of agreement: 0 is what chance gives, and 1 is perfect.
func kappa(a, b []string) float64 {
	var agreed, expected float64
	counts := countsOf(b)
	for row, label := range a {
		if label == b[row] {
			agreed++
		}
		expected += float64(counts[label]) / float64(len(b))
	}
	return (agreed - expected) / (float64(len(a)) - expected)
}
