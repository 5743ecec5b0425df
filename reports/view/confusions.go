package view

import (
	"slices"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// FailedHeading stands over the last column of a confusion matrix.
const FailedHeading = "Failed"

// mostLabels bounds a matrix, whatever a system or a file gives as labels.
const mostLabels = 50

// A Confusion counts a cell's items by gold label and predicted label.
type Confusion struct {
	Labels []string          // the dataset's, then any others that items have
	counts map[[2]string]int // a failed item's prediction is "", which is no label
}

// Row counts the items of one gold label by prediction, with the failed ones last.
func (c *Confusion) Row(gold string) []int {
	counts := make([]int, len(c.Labels)+1)
	for i, predicted := range append(slices.Clip(c.Labels), "") {
		counts[i] = c.counts[[2]string{gold, predicted}]
	}
	return counts
}

// ConfusionOf counts a cell's items. It returns nil if they have no labels or too many,
// or if the cell answers with something other than labels.
func ConfusionOf(cell *results.Cell, items []folders.Answer) *Confusion {
	if len(cell.Labels) == 0 || len(cell.Labels) > mostLabels || !IsScored(cell) {
		return nil
	}
	c := &Confusion{Labels: slices.Clone(cell.Labels), counts: map[[2]string]int{}}
	for _, item := range items {
		gold, predicted := item.Gold.Label, item.Prediction.Label
		if gold == "" {
			continue
		}
		c.Labels = lists.AppendNew(c.Labels, gold)
		if predicted != "" {
			c.Labels = lists.AppendNew(c.Labels, predicted)
		}
		if predicted == "" && !item.Failed() || len(c.Labels) > mostLabels {
			return nil
		}
		c.counts[[2]string{gold, predicted}]++
	}
	if len(c.counts) == 0 {
		return nil
	}
	return c
}
