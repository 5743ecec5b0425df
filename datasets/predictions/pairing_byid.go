package predictions

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// byID pairs rows by a column of ids. Either file may have some that the other lacks.
func (p *pairing) byID(own *column, gold *goldColumn) ([]int, error) {
	exact, loose := records.PlacesOf(gold.Values), looseIDs(gold)
	numbered := countsFrom(0, gold.Values)
	order, rowOf := make([]int, len(own.Values)), map[int]int{}
	var unknown []string
	for row, id := range own.Values {
		line := p.answers[row].line
		if id == "" && p.file.Header == nil {
			p.file.Failf(line, "some records have an id and some have none: give one to each, or to none")
		}
		p.file.CheckID(line, id, "the id")
		item, found := exact.Find(id)
		if !found {
			item, found = loose[keyOf(id)]
		}
		earlier, repeated := rowOf[item]
		switch {
		case !found && numbered: // numbers from 1 would pair every row with its neighbour
			p.file.Failf(line, "there is no item %s: the gold's rows are numbered from 0 to %d. "+
				"Number these alike, or remove the column to pair by position",
				records.Quote(id), len(gold.Values)-1)
		case !found:
			order[row], unknown = noItem, append(unknown, id)
		case repeated:
			p.file.Failf(line, "the id %s is also that of %s %d: keep one", records.Quote(id), p.file.Unit, p.answers[earlier].line)
		default:
			order[row], rowOf[item] = item, row
		}
	}
	if err := p.file.Err(); err != nil {
		return nil, err
	}
	return order, p.checkUnknownIDs(own, gold, unknown, order)
}

// looseIDs finds ids whose case or leading zeros a spreadsheet has changed, where that leaves them distinct.
func looseIDs(gold *goldColumn) map[string]int {
	gold.index()
	loose := map[string]int{}
	for item, key := range gold.keys {
		if gold.counts[key] == 1 {
			loose[key] = item
		}
	}
	return loose
}

// checkUnknownIDs refuses ids that are mostly not the gold's, or that only count the rows.
func (p *pairing) checkUnknownIDs(own *column, gold *goldColumn, unknown []string, order []int) error {
	shared := len(order) - len(unknown)
	missing := len(gold.Values) - shared
	switch {
	case len(unknown) == 0 || missing == 0:
		return nil
	case len(unknown) > len(order)/2 && missing > len(gold.Values)/2:
		first := 0
		for slices.Contains(order, first) {
			first++
		}
		return fault.Inputf("%s and the gold share %d ids of %d: its column %q has %s where the gold has %s. "+
			`If they are row numbers from 0, call the column "index"; if they are no ids, remove it`,
			p.file.Name, shared, len(gold.Values), own.Name, records.Quote(unknown[0]), records.Quote(gold.Values[first]))
	case len(order) == len(gold.Values) && own.countsRows():
		return fault.Inputf("%s: its ids count the rows from %s, and the gold has no id %s, so pairing by them would shift the rows: "+
			"give the gold's ids, or remove the column to pair by position", p.file.Name, own.Values[0], records.Quote(unknown[0]))
	}
	return nil
}
