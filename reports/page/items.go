package page

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"

	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/results/folders"
)

// batchSize bounds the files that are open at once.
const batchSize = 50

// A batch is some cells that ran the same items, given as indexes into the summary's list.
// The page holds three kinds of series for batch B and each of its cells C:
//
//	inputs-B   for lists: the start of each item's input and gold
//	rows-C     for lists: the start of one cell's answers, and its scores
//	records-B  each item's whole records, one for each cell
//
// An item's records stand together because they repeat one another's input,
// examples and evidence, which compression then stores once.
type batch []int

func batchesOf(cells []results.Cell) []batch {
	type items struct {
		dataset, split string
		n              int
	}
	batches, open := []batch{}, map[items]int{}
	for i, cell := range cells {
		key := items{cell.Dataset, cell.Split, cell.Items}
		at, ok := open[key]
		if !ok || len(batches[at]) == batchSize {
			at, batches = len(batches), append(batches, nil)
			open[key] = at
		}
		batches[at] = append(batches[at], i)
	}
	return batches
}

// A Series is a packed series for lists. It is made before the page is written, beside other work on the items.
type Series struct {
	blocks []byte
	spent  budget
}

func packSeries(name string, entries iter.Seq2[[]byte, error], allowed budget) (Series, error) {
	var out bytes.Buffer
	spent, err := pack(&out, name, entries, allowed)
	return Series{bytes.Clone(out.Bytes()), spent}, err
}

// PackInputs packs the inputs of each batch of a summary's cells. Together they take at most a quarter of the budget.
func PackInputs(dir string, cells []results.Cell) ([]Series, error) {
	return packInputs(dir, cells, wholeBudget)
}

func packInputs(dir string, cells []results.Cell, whole budget) (all []Series, _ error) {
	for b, places := range batchesOf(cells) {
		first := &cells[places[0]]
		allowed := whole.share(len(places)*first.Items, 4*countRecords(cells))
		series, err := packSeries(fmt.Sprint("inputs-", b), encoded(inputs(dir, first.ID)), allowed)
		if err != nil {
			return nil, err
		}
		all = append(all, series)
	}
	return all, nil
}

// PackRows packs the items of the cell at a place among a summary's cells. Those of all cells take at most half the budget.
func PackRows(dir string, cells []results.Cell, place int, items []folders.Answer) (Series, error) {
	return packRows(dir, cells, place, items, wholeBudget)
}

func packRows(dir string, cells []results.Cell, place int, items []folders.Answer, whole budget) (Series, error) {
	reasons, err := reasonsOf(dir, cells[place].ID, items)
	if err != nil {
		return Series{}, err
	}
	writer := newRowWriter(&cells[place], items)
	rows := func(yield func([]byte, error) bool) {
		for i := range items {
			if !yield(writer.row(&items[i], cmp.Or(reasons[i], items[i].Error)), nil) {
				return
			}
		}
	}
	return packSeries(fmt.Sprint("rows-", place), rows, whole.share(cells[place].Items, 2*countRecords(cells)))
}

func countRecords(cells []results.Cell) (records int) {
	for i := range cells {
		records += cells[i].Items
	}
	return records
}

// writeItems gives each batch a share of the budget by its number of records.
// Lists come first, and whole records take what they leave.
func (r Report) writeItems(out io.Writer, batches []batch, left budget) error {
	cells, records := r.Summary.Cells, countRecords(r.Summary.Cells)
	for b, places := range batches {
		own := len(places) * cells[places[0]].Items
		share := left.share(own, records)
		lists, ids := []Series{r.Inputs[b]}, []string{}
		for _, place := range places {
			lists, ids = append(lists, r.Rows[place]), append(ids, cells[place].ID)
		}
		var spent budget
		for _, list := range lists {
			if _, err := out.Write(list.blocks); err != nil {
				return err
			}
			spent = spent.plus(list.spent)
		}
		onRecords, err := pack(out, fmt.Sprint("records-", b), interleave(r.Dir, ids), share.minus(spent))
		if err != nil {
			return err
		}
		left, records = left.minus(spent).minus(onRecords), records-own
	}
	return nil
}

// lines yields a cell's records. A summary that came without them has none.
func lines(dir, cellID string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for line, err := range folders.Lines(dir, cellID) {
			if errors.Is(err, fs.ErrNotExist) || !yield(line, err) {
				return
			}
		}
	}
}

// interleave yields, for each item, its line from each of the cells. The line is null where a cell has none.
func interleave(dir string, cellIDs []string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var cells []func() ([]byte, error, bool)
		for _, id := range cellIDs {
			next, stop := iter.Pull2(lines(dir, id))
			defer stop()
			cells = append(cells, next)
		}
		for entry := []byte{}; ; entry = entry[:0] {
			found := false
			for _, next := range cells {
				line, err, ok := next()
				if err != nil {
					yield(nil, err)
					return
				}
				if !ok {
					line = []byte("null")
				}
				entry, found = append(append(entry, line...), '\n'), found || ok
			}
			if !found || !yield(entry, nil) {
				return
			}
		}
	}
}
