package predictions

import (
	"maps"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// A link joins a column of a prediction file to the column of the gold that it repeats.
type link struct {
	own   *column // of the prediction file
	gold  *goldColumn
	named bool // the names agree, and not only the values

	// A link is doubtful when its values are only numbers that rows could have.
	// Any two such columns share their values, so that shows nothing.
	doubtful bool
}

// linksOf returns a column's one link by name, or else its links by value.
func (f *predictionFields) linksOf(own *column) []link {
	if own.Values == nil || f.isOwnOutput(own) {
		return nil
	}
	rows := len(f.goldColumns.ids.Values)
	namesake := f.goldColumns.namesake(own)
	// Any new data frame numbers its rows so. The numbers are the gold's index only if the rows were sorted by it.
	if own.isFrameIndex() && own.countsRows() {
		if namesake != nil && len(own.Values) == rows && records.PlacesOf(namesake.Values).Order(own.Values) != nil {
			return []link{{own: own, gold: namesake, doubtful: true}}
		}
		return nil
	}
	for _, gold := range f.goldColumns.all {
		if (gold == namesake || namesake == nil && gold.usual.Has(own.Folded)) && repeatsByName(own, gold) {
			return []link{{own: own, gold: gold, named: true}}
		}
	}
	var links []link
	for _, gold := range slices.Concat(f.goldColumns.all, f.rowNumbersFor(own)) {
		if l, ok := f.linkByValue(own, gold); ok {
			links = append(links, l)
		}
	}
	return links
}

// rowNumbersFor returns the ways to number the gold's rows that a column may follow.
func (f *predictionFields) rowNumbersFor(own *column) []*goldColumn {
	rows := len(f.goldColumns.ids.Values)
	switch {
	case !own.couldNumber(rows), f.id.Has(own.Folded) && !f.goldColumns.numbered:
		return nil
	case f.isKey(own):
		return []*goldColumn{rowNumberColumn(0, rows)}
	}
	return []*goldColumn{rowNumberColumn(0, rows), rowNumberColumn(1, rows)}
}

// repeatsByName reports whether a column with the name of one of the gold's has its values too.
func repeatsByName(own *column, gold *goldColumn) bool {
	own.index()
	switch {
	case gold.holdsTexts():
		return true
	case gold.role == idRole, gold.role != labelRole && gold.tellsRowsApart():
		return sharesMost(own, gold)
	}
	gold.index()
	return len(own.counts) > 1 && maps.Equal(own.counts, gold.counts)
}

func (f *predictionFields) linkByValue(own *column, gold *goldColumn) (link, bool) {
	l := link{own: own, gold: gold}
	if gold.role == labelRole || !gold.tellsRowsApart() || !sharesAny(own, gold) {
		return l, false
	}
	if !own.isNumeric() {
		return l, sharesMost(own, gold)
	}
	// A count of tokens or milliseconds may well be among the gold's ids, but it will not be nearly all of them.
	rows, isKey := len(gold.Values), f.isKey(own)
	if !own.couldNumber(rows) {
		return l, 10*sharedValues(own, gold) >= 9*rows || isKey && sharesMost(own, gold)
	}
	own.index()
	l.doubtful = own.countsRows() || !slices.Equal(own.keys, gold.keys) // two files have the same shuffled order only by design
	return l, (isKey || len(own.Values) == rows) && records.PlacesOf(gold.Values).Order(own.Values) != nil
}

// sharesAny looks at the first rows only, so that wide files are compared quickly.
func sharesAny(own *column, gold *goldColumn) bool {
	gold.index()
	return slices.ContainsFunc(own.Values[:min(len(own.Values), 20)], func(value string) bool {
		return value != "" && gold.counts[keyOf(value)] > 0
	})
}

// sharesMost reports whether at least half the rows of the shorter file can be matched, one to one, by this value.
func sharesMost(own *column, gold *goldColumn) bool {
	own.index()
	gold.index()
	found := 0
	for key, n := range own.counts {
		if key != "" {
			found += min(n, gold.counts[key])
		}
	}
	return found > 0 && 2*found >= min(len(own.Values), len(gold.Values))
}

// sharedValues counts the distinct values that both columns have.
func sharedValues(own *column, gold *goldColumn) (n int) {
	own.index()
	gold.index()
	for key := range own.counts {
		if gold.counts[key] > 0 {
			n++
		}
	}
	return n
}

// isComplete reports whether one of the two columns has every value of the other.
func (l link) isComplete() bool {
	return sharedValues(l.own, l.gold) == min(len(l.own.counts), len(l.gold.counts))
}

// moved returns the rows that, under an order, have the value of another item than their own.
func (l link) moved(order []int) (rows []int) {
	l.own.index()
	l.gold.index()
	ownCounts, goldCounts := sync.OnceValue(l.own.writtenCounts), sync.OnceValue(l.gold.writtenCounts)
	for row, item := range order {
		if item == noItem || l.own.Values[row] == l.gold.Values[item] {
			continue
		}
		key := l.own.keys[row]
		moved := key != "" && l.gold.counts[key] > 0
		// Two spellings of one key have changed places only if each file has both of them.
		if key == l.gold.keys[item] {
			moved = l.gold.counts[key] > 1 && goldCounts()[l.own.Values[row]] > 0 && ownCounts()[l.gold.Values[item]] > 0
		}
		if moved {
			rows = append(rows, row)
		}
	}
	return rows
}
