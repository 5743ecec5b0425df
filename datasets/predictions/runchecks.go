package predictions

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/inorder"
)

// A repeat is a document that one query has on two lines.
type repeat struct {
	line, first int // 0 if there is none
	query, id   string
}

// A finding is what the checks make of one query's hits.
type finding struct {
	repeat    repeat
	falseRank int // its line, or 0
	order     rankOrder
}

// checkRun refuses what shows only when a query's hits are together: the earliest repeat, then ranks that
// were assumed and are none, and then scores that are distances.
func checkRun(file *records.Reader, store *hitStore, chosenOrder string, ranksAssumed bool) error {
	queries, order := slices.Sorted(maps.Keys(store.queries)), rankOrder{chosen: chosenOrder}
	var earliest repeat
	falseRank, falseQuery := 0, ""
	batch := inorder.Batch[finding]{
		Items: len(queries),
		Work: func(_ context.Context, i int) (found finding, err error) {
			err = store.read(queries[i], func(l listing) {
				found.repeat, found.falseRank = firstRepeat(queries[i], l), firstFalseRank(l)
				if chosenOrder == "" {
					found.order.watch(l.hits, l.ranks)
				}
			})
			return found, err
		},
		Keep: func(i int, found finding) error {
			if found.repeat.line > 0 && (earliest.line == 0 || found.repeat.line < earliest.line) {
				earliest = found.repeat
			}
			if falseRank == 0 {
				falseRank, falseQuery = found.falseRank, queries[i]
			}
			order.rising, order.falling = order.rising+found.order.rising, order.falling+found.order.falling
			return nil
		},
	}
	if err := inorder.Run(context.Background(), runtime.GOMAXPROCS(0), slices.Values([]inorder.Batch[finding]{batch})); err != nil {
		return err
	}
	if earliest.line > 0 {
		file.Failf(earliest.line, "document %s is ranked for query %s on %s %d too: keep one",
			records.Quote(earliest.id), records.Quote(earliest.query), file.Unit, earliest.first)
	}
	if ranksAssumed && falseRank > 0 {
		refuseFalseRank(file, falseQuery, falseRank)
	}
	return cmp.Or(file.End(len(queries)), order.check(file.Name))
}

func firstRepeat(query string, l listing) repeat {
	again := answers.FirstRepeated(l.hits)
	if again < 0 {
		return repeat{}
	}
	id := l.hits[again].ID
	first := slices.IndexFunc(l.hits, func(hit answers.Hit) bool { return hit.ID == id })
	return repeat{line: l.lines[again], first: l.lines[first], query: query, id: id}
}
