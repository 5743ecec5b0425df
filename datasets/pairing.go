package datasets

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/records"
)

// pairByID returns each gold item's answer, or nil for one that has none.
func pairByID(file *records.Reader, all []answer, fields *predictionFields, gold *Split) ([]*answer, error) {
	ids := make([]string, len(all))
	for k, a := range all {
		ids[k] = a.id
	}
	places, numbered := placesOf(gold), countsFrom(0, gold.ids())
	if fields.byIndex && !numbered {
		rows := rowNumbers(len(gold.Items))
		switch asIDs, asRows := places.order(ids), rows.order(ids); {
		case asIDs == nil:
			places, numbered = rows, true
		case asRows != nil && !slices.Equal(asIDs, asRows):
			return nil, fault.Inputf("%s: %v could hold row numbers or the gold's ids, which pair differently: call it \"id\", or remove it to pair by position", file.Name, fields.key)
		}
	}
	aligned := make([]*answer, len(gold.Items))
	var unknown, missing []string
	for k := range all {
		a := &all[k]
		switch i, ok := places.find(a.id); {
		case !ok && numbered: // numbers from 1 would pair every row with its neighbour
			file.Failf(a.line, "there is no item %s: the gold's rows are numbered from 0 to %d. Number these alike, or remove the column to pair by position", records.Quote(a.id), len(gold.Items)-1)
		case !ok:
			unknown = append(unknown, a.id)
		case aligned[i] != nil:
			file.Failf(a.line, "the id %s is also that of %s %d: keep one", records.Quote(a.id), file.Unit, aligned[i].line)
		default:
			aligned[i] = a
		}
	}
	for i, a := range aligned {
		if a == nil {
			missing = append(missing, gold.Items[i].Input.ID)
		}
	}
	if len(unknown) == len(all) || len(unknown) > len(all)/2 && len(missing) > len(aligned)/2 {
		return nil, fault.Inputf("%s and the gold share %d ids of %d: it has %s where the gold has %s. If its ids are row numbers from 0, call their column \"index\"",
			file.Name, len(all)-len(unknown), len(aligned), records.Quote(unknown[0]), records.Quote(missing[0]))
	}
	if len(unknown) > 0 && len(missing) > 0 && len(all) == len(aligned) && (countsFrom(0, ids) || countsFrom(1, ids)) {
		return nil, fault.Inputf("%s: its ids count the rows from %s, and the gold has no id %s, so pairing by them would shift the rows: give the gold's ids, or remove the column to pair by position",
			file.Name, ids[0], records.Quote(unknown[0]))
	}
	warnIDs(file, "ids that the gold lacks, which are ignored", unknown)
	warnIDs(file, "items that have no row, and count as failures", missing)
	return aligned, file.Err()
}

// pairByPosition pairs rows in order. In one column a blank row is an empty
// prediction, if the counts agree that way and not without.
func pairByPosition(file *records.Reader, all []answer, fields *predictionFields, gold *Split) ([]*answer, error) {
	want, between := len(gold.Items), 0
	for _, a := range all {
		between += a.blanks
	}
	keepBlanks := fields.oneColumn && len(all) < want && len(all)+between <= want && want <= len(all)+between+file.Blanks
	if len(all) != want && !keepBlanks {
		rows := strconv.Itoa(len(all)) + " rows"
		if blanks := between + file.Blanks; fields.oneColumn && blanks > 0 {
			rows += " and " + strconv.Itoa(blanks) + " blank ones"
		}
		if file.Headerless && len(all) == want+1 {
			rows += " (if the first is a header, call it \"prediction\")"
		}
		return nil, fault.Inputf("%s has %s but the gold has %d, and there are no ids to pair them by", file.Name, rows, want)
	}
	if fields.oneColumn && fields.text != nil && hasRowNames(all) {
		return nil, fault.Inputf("%s has one column, but each row starts with its number and a delimiter: put a header of two names above them, or remove the numbers", file.Name)
	}
	if err := checkOrder(file, all, fields, gold); err != nil {
		return nil, err
	}
	aligned := make([]*answer, 0, want)
	for i, a := range all {
		for above := a.blanks; keepBlanks && above > 0; above-- {
			aligned = append(aligned, &answer{line: a.line - above})
		}
		aligned = append(aligned, &all[i])
	}
	for len(aligned) < want {
		aligned = append(aligned, &answer{line: aligned[len(aligned)-1].line + 1})
	}
	return aligned, nil
}

// hasRowNames recognises rows that are numbered in a column which the header
// leaves out, as R's write.table does. The numbers would be scored as text.
func hasRowNames(all []answer) bool {
	numbers := make([]string, len(all))
	for i, a := range all {
		end := strings.IndexAny(a.Text, "\t,;")
		if end < 0 {
			return false
		}
		numbers[i] = strings.Trim(a.Text[:end], `"`)
	}
	return len(all) > 1 && (countsFrom(0, numbers) || countsFrom(1, numbers))
}

// checkOrder refuses to pair by position when a column under an unknown name,
// such as a data frame's index, shows that the rows have been sorted or
// shuffled. Copies of the inputs are better evidence, and compareTexts has those.
func checkOrder(file *records.Reader, all []answer, fields *predictionFields, gold *Split) error {
	if all[0].input != "" {
		return nil
	}
	for c, column := range fields.unnamedIDs {
		ids := make([]string, len(all))
		for k, a := range all {
			ids[k] = a.unnamedIDs[c]
		}
		order, what, name := placesOf(gold).order(ids), "the gold's ids", "id"
		if order == nil {
			order, what, name = rowNumbers(len(all)).order(ids), "row numbers", "index"
		}
		untouched := frameIndex().Has(records.Fold(column.Name())) && countsFrom(0, ids)
		if !untouched && !slices.IsSorted(order) {
			return fault.Inputf("%s: the column %v holds %s in another order than the gold's: call it %q to pair by it, or remove it to pair by position", file.Name, column, what, name)
		}
	}
	return nil
}

// compareTexts checks a file's copies of the gold's texts. Small differences
// get a warning. Texts that are other items' show that the pairing is wrong.
func compareTexts(file *records.Reader, aligned []*answer, fields *predictionFields, gold *Split) error {
	inputs := copies{what: "claim texts", got: func(a *answer) string { return a.input }, want: func(item Item) string { return item.Input.Text }}
	if fields.task == Normalize {
		inputs.what = "posts"
	}
	if err := inputs.compare(file, aligned, gold); err != nil || fields.texts == nil {
		return err
	}
	return copies{what: "reference texts", got: func(a *answer) string { return a.reference }, want: func(item Item) string { return item.Gold.Text }}.compare(file, aligned, gold)
}

type copies struct {
	what string
	got  func(*answer) string
	want func(Item) string
}

func (c copies) compare(file *records.Reader, aligned []*answer, gold *Split) error {
	var differ, moved tally
	var known map[string]bool
	for i, a := range aligned {
		if a == nil {
			continue
		}
		got, want := strings.TrimSpace(c.got(a)), strings.TrimSpace(c.want(gold.Items[i]))
		if got == "" || want == "" || got == want {
			continue
		}
		if differ.addIf(true, a.line); known == nil {
			known = map[string]bool{}
			for _, item := range gold.Items {
				known[bare(c.want(item))] = true
			}
		}
		moved.addIf(bare(got) != bare(want) && known[bare(got)], a.line)
	}
	if moved.n > 1 {
		return fault.Inputf("%s: %d %s are those of other rows of the gold (%s), so the rows are out of order: restore the gold's order, or give each row its id", file.Name, moved.n, c.what, moved.where(file))
	}
	if differ.n > 0 {
		file.Warnf("%d %s differ from the gold file's (%s); the rows are paired all the same, and scored against the gold file", differ.n, c.what, differ.where(file))
	}
	return nil
}

// bare keeps the letters, marks and digits of a text, in lower case.
func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
