package page

import (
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

// writeItems gives each batch a share of the budget by its number of records.
// Lists come first, and whole records take what they leave.
func writeItems(out io.Writer, dir string, cells []results.Cell, batches []batch, left budget) error {
	records := 0
	for _, cell := range cells {
		records += cell.Items
	}
	p := newPacker(out)
	for b, places := range batches {
		own := len(places) * cells[places[0]].Items
		share := left.share(own, records)
		var err error
		pack := func(kind string, n int, entries iter.Seq2[[]byte, error], allowed budget) {
			if err == nil {
				var spent budget
				spent, err = p.pack(fmt.Sprint(kind, "-", n), entries, allowed)
				share, left = share.minus(spent), left.minus(spent)
			}
		}
		ids := make([]string, len(places))
		for i, place := range places {
			ids[i] = cells[place].ID
		}
		pack("inputs", b, abridge(dir, ids[0], inputOf), share.share(1, 4))
		each := share.share(1, 2*len(places))
		for i, place := range places {
			pack("rows", place, abridge(dir, ids[i], func(item rowFields) row { return rowOf(cells[place], item) }), each)
		}
		pack("records", b, interleave(dir, ids), share)
		if err != nil {
			return err
		}
		records -= own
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
