package reports

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/reports/internal/chart"
	"github.com/claimgrid/claimgrid/reports/internal/drawing"
	"github.com/claimgrid/claimgrid/reports/table"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

const (
	failedHeading = "Failed"

	// mostMatrices is how many confusion matrices one plot holds.
	mostMatrices = 16

	// mostLabels bounds a matrix, whatever a system or a file gives as labels.
	mostLabels = 50
)

// A confusion counts a cell's items by gold label and prediction. A failed label
// is "", and so stays apart from every label.
type confusion struct {
	labels []string // the dataset's, then any others that items have
	counts map[[2]string]int
}

// confusions reads those of the cells that predict labels.
func (v *view) confusions(dir string) (map[*results.Cell]*confusion, error) {
	read := make([]*confusion, len(v.cells))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, cell := range v.cells {
		if len(cell.Labels) > 0 && len(cell.Labels) <= mostLabels && isScored(cell) && v.summary.Task != "retrieve" {
			readers.Go(func() (err error) {
				read[i], err = readConfusion(dir, cell)
				return err
			})
		}
	}
	err := readers.Wait()
	confusions := map[*results.Cell]*confusion{}
	for i, c := range read {
		if c != nil {
			confusions[v.cells[i]] = c
		}
	}
	return confusions, err
}

// readConfusion returns nil for a cell that answers with something other than labels.
func readConfusion(dir string, cell *results.Cell) (*confusion, error) {
	items, err := folders.ReadAnswers(dir, cell.ID, true)
	if err != nil {
		return nil, err
	}
	c := &confusion{labels: slices.Clone(cell.Labels), counts: map[[2]string]int{}}
	for _, item := range items {
		if item.Gold.Label == "" {
			continue
		}
		said := item.Prediction.Label
		c.labels = lists.AppendNew(c.labels, item.Gold.Label)
		if said != "" {
			c.labels = lists.AppendNew(c.labels, said)
		}
		if said == "" && !item.Failed() || len(c.labels) > mostLabels {
			return nil, nil
		}
		c.counts[[2]string{item.Gold.Label, said}]++
	}
	if len(c.counts) == 0 {
		return nil, nil
	}
	return c, nil
}

// row counts the items of one gold label by prediction, with the failed ones last.
func (c *confusion) row(gold string) []int {
	counts := make([]int, len(c.labels)+1)
	for i, said := range append(slices.Clip(c.labels), "") {
		counts[i] = c.counts[[2]string{gold, said}]
	}
	return counts
}

// confusionTables returns a table for each set of labels.
func (v *view) confusionTables(confusions map[*results.Cell]*confusion) []*table.Table {
	var tables []*table.Table
	var done [][]string
	for _, cell := range v.cells {
		first := confusions[cell]
		if first == nil || slices.ContainsFunc(done, func(labels []string) bool { return slices.Equal(labels, first.labels) }) {
			continue
		}
		done = append(done, first.labels)
		columns := columnsOf(table.Stub, "Gold")
		for _, label := range first.labels {
			columns = append(columns, table.Column{Over: []string{"Predicted"}, Heading: label, Kind: table.Number})
		}
		t := v.byCell("confusion matrices", append(columns, columnsOf(table.Number, failedHeading, "Items")...), func(cell *results.Cell) []table.Row {
			if c := confusions[cell]; c != nil && slices.Equal(c.labels, first.labels) {
				return c.rows()
			}
			return nil
		})
		t.Notes = append([]string{"Failed items have no usable label, and count as misses of their gold label."}, t.Notes...)
		tables = append(tables, t)
	}
	return tables
}

func (c *confusion) rows() []table.Row {
	rows := make([]table.Row, len(c.labels))
	for i, gold := range c.labels {
		texts, total := []string{gold}, 0
		for _, n := range c.row(gold) {
			texts, total = append(texts, strconv.Itoa(n)), total+n
		}
		rows[i] = rowOf(append(texts, strconv.Itoa(total))...)
	}
	return rows
}

// confusionPlot leaves out the trivial baselines and, of many cells, all but the best.
func (v *view) confusionPlot(confusions map[*results.Cell]*confusion) *drawing.Drawing {
	cells := slices.DeleteFunc(slices.Clone(v.cells), func(c *results.Cell) bool { return confusions[c] == nil || c.Baseline })
	notes := []string{"Numbers count items; shades are shares of a row."}
	if len(cells) > mostMatrices && len(v.metrics) > 0 {
		metric, top := v.metrics[0], map[[2]string]*results.Cell{}
		for _, cell := range cells {
			if key := [2]string{cell.Dataset, cell.Split}; top[key] == nil || cell.Metrics[metric].Value > top[key].Metrics[metric].Value {
				top[key] = cell
			}
		}
		cells = slices.DeleteFunc(cells, func(c *results.Cell) bool { return top[[2]string{c.Dataset, c.Split}] != c })
		notes = append(notes, fmt.Sprintf("Only the system with the highest %s is drawn.", metric))
	}
	l := v.layout("", func(c *results.Cell) bool { return slices.Contains(cells, c) })
	f := chart.Figure{Title: v.subtitle("confusion matrices"), X: "Predicted", Y: "Gold"}
	var matrices []chart.Matrix
	for panel, series := range l.cells {
		for i, own := range series {
			if len(own) == 0 {
				continue
			}
			c, title := confusions[own[0]], l.Series[i]
			if len(l.Panels) > 1 {
				title = l.Panels[panel] + ": " + title
			}
			if incomplete(own[0]) {
				title, notes = title+" "+markIncomplete, lists.AppendNew(notes, markIncomplete+" Incomplete: untried items count as failed.")
			}
			m := chart.Matrix{Rows: c.labels, Columns: append(slices.Clip(c.labels), failedHeading)}
			for _, gold := range c.labels {
				m.Counts = append(m.Counts, c.row(gold))
			}
			f.Panels, matrices = append(f.Panels, title), append(matrices, m)
		}
	}
	if len(l.Panels) == 1 {
		l.Notes = append(l.Notes, "Data: "+l.Panels[0]+".")
	}
	f.Notes = slices.Concat(l.Notes, notes, v.commonNotes())
	return chart.Matrices(f, matrices)
}
