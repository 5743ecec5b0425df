package view

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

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

// ReadConfusions reads those of the cells that predict labels, from the results in dir.
func ReadConfusions(v *View, dir string) (map[*results.Cell]*Confusion, error) {
	read := make([]*Confusion, len(v.Cells))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, cell := range v.Cells {
		if len(cell.Labels) > 0 && len(cell.Labels) <= mostLabels && IsScored(cell) {
			readers.Go(func() (err error) {
				read[i], err = readConfusion(dir, cell)
				return err
			})
		}
	}
	err := readers.Wait()
	confusions := map[*results.Cell]*Confusion{}
	for i, c := range read {
		if c != nil {
			confusions[v.Cells[i]] = c
		}
	}
	return confusions, err
}

// readConfusion returns nil for a cell that answers with something other than labels.
func readConfusion(dir string, cell *results.Cell) (*Confusion, error) {
	items, err := folders.ReadAnswers(dir, cell.ID, true)
	if err != nil {
		return nil, err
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
			return nil, nil
		}
		c.counts[[2]string{gold, predicted}]++
	}
	if len(c.counts) == 0 {
		return nil, nil
	}
	return c, nil
}
