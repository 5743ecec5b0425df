package datasets

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/records"
)

// noItem is the place in an order of a row that belongs to no item. An order
// gives, for each row of a prediction file, the place of its item in the gold.
const noItem = -1

// A pairing finds the item of each row of a prediction file. Rows pair by what
// the file shares with the gold, and by position only if nothing contradicts that.
type pairing struct {
	file    *records.Reader
	fields  *predictionFields
	gold    *Split
	answers []answer
	columns []*column // all but the predictions

	links, doubtful []link
}

func newPairing(file *records.Reader, fields *predictionFields, all []answer, columns []*column) *pairing {
	p := &pairing{file: file, fields: fields, gold: fields.gold, answers: all}
	for _, own := range columns {
		if fields.isPrediction(own) {
			continue
		}
		p.columns = append(p.columns, own)
		for _, l := range (linker{fields, fields.goldColumns}).linksOf(own) {
			if l.doubtful {
				p.doubtful = append(p.doubtful, l)
			} else {
				p.links = append(p.links, l)
			}
		}
	}
	return p
}

// aligned returns each gold item's answer, or nil for one that has none.
func (p *pairing) aligned() ([]*answer, error) {
	order, by, err := p.order()
	if err != nil {
		return nil, err
	}
	if order == nil {
		return p.byBlankRows()
	}
	if err := p.contradiction(order, by); err != nil {
		return nil, err
	}
	p.warnOfChangedTexts(order)
	aligned := make([]*answer, len(p.gold.Items))
	var unknown, missing []string
	for row, item := range order {
		if item == noItem {
			unknown = append(unknown, by.values[row])
		} else {
			aligned[item] = &p.answers[row]
		}
	}
	for i, a := range aligned {
		if a == nil {
			missing = append(missing, p.gold.Items[i].Input.ID)
		}
	}
	warnIDs(p.file, "ids that the gold lacks, which are ignored", unknown)
	warnIDs(p.file, "items that have no row, and count as failures", missing)
	return aligned, nil
}

// order returns the best order and the column that gives it, which is nil for
// position. The order is nil if there is no such column and the counts differ.
func (p *pairing) order() ([]int, *column, error) {
	if l, ok := p.sharedIDs(); ok {
		order, err := p.byID(l.own, l.gold)
		return order, l.own, err
	}
	if order, by := p.byAllShared(); order != nil {
		return order, by, nil
	}
	if own, gold := p.unsharedIDs(); own != nil {
		order, err := p.byID(own, gold) // it says what is wrong with them
		return order, own, err
	}
	return p.byNumbersOrPosition()
}

// sharedIDs returns the link of a column of ids, and prefers one that is called so.
func (p *pairing) sharedIDs() (link, bool) {
	for _, l := range p.links {
		if p.fields.isKey(l.own) && l.gold.isUnique() {
			return l, true
		}
	}
	for _, l := range p.links {
		if l.named && l.gold.holdsIDs() {
			return l, true
		}
	}
	return link{}, false
}

// unsharedIDs returns a column of ids that are not the gold's, with the gold's
// column, if the files share nothing else. The file is then for other items.
func (p *pairing) unsharedIDs() (*column, *goldColumn) {
	gold := p.fields.goldColumns
	if slices.ContainsFunc(p.links, func(l link) bool { return sharesMost(l.own, l.gold) }) ||
		slices.ContainsFunc(p.doubtful, func(l link) bool { return p.fields.isKey(l.own) }) {
		return nil, nil
	}
	for _, own := range p.columns {
		namesake := gold.namesake(own)
		switch {
		case own.values == nil, p.fields.ownOutput.Has(own.folded), own.isFrameIndex() && own.countsRows():
		case namesake != nil && namesake.holdsIDs():
			return own, namesake
		case p.fields.index.Has(own.folded):
			return own, rowNumberColumn(0, len(p.gold.Items))
		case p.fields.id.Has(own.folded):
			return own, gold.ids
		}
	}
	return nil, nil
}

// byAllShared pairs rows by all their shared columns together, such as a headline
// and the id of its article. It returns nil unless that leaves no choice that matters.
func (p *pairing) byAllShared() ([]int, *column) {
	links := slices.DeleteFunc(slices.Clone(p.links), func(l link) bool { return !l.isComplete() })
	if !slices.ContainsFunc(links, func(l link) bool { return l.gold.role != labelRole }) {
		return nil, nil
	}
	joined := func(key func(link) string) string {
		var all strings.Builder
		for _, l := range links {
			all.WriteString(key(l) + "\x00")
		}
		return all.String()
	}
	waiting := map[string][]int{} // the items that have no row yet
	for i, item := range p.gold.Items {
		key := joined(func(l link) string { return l.gold.keys[i] })
		if twins := waiting[key]; twins != nil && !areAlike(item, p.gold.Items[twins[0]]) {
			return nil, nil
		}
		waiting[key] = append(waiting[key], i)
	}
	order, paired := make([]int, len(p.answers)), 0
	for row := range order {
		key := joined(func(l link) string { return l.own.keys[row] })
		switch items, known := waiting[key]; {
		case !known:
			order[row] = noItem
		case len(items) == 0:
			return nil, nil
		default:
			order[row], waiting[key], paired = items[0], items[1:], paired+1
		}
	}
	if paired < min(len(order), len(p.gold.Items)) {
		return nil, nil
	}
	return order, links[0].own
}

// areAlike reports whether two items could swap their predictions with no effect on any score.
func areAlike(a, b Item) bool {
	return bare(a.Input.Text) == bare(b.Input.Text) && reflect.DeepEqual(a.Gold, b.Gold)
}

// A reading is one order that a file's rows may be in.
type reading struct {
	link  // that gives it; empty for position
	order []int
}

// byNumbersOrPosition takes the one order that the shared columns do not contradict.
func (p *pairing) byNumbersOrPosition() ([]int, *column, error) {
	all := p.readings()
	if len(all) == 0 {
		return nil, nil, nil
	}
	left := slices.DeleteFunc(slices.Clone(all), func(r reading) bool { return p.contradiction(r.order, r.own) != nil })
	if len(left) == 0 {
		left = all[:1] // the caller words its contradiction
	}
	for _, other := range left[1:] {
		if !slices.Equal(other.order, left[0].order) {
			return nil, nil, p.ambiguity(left[0], other)
		}
	}
	return left[0].order, left[0].own, p.checkRowNames()
}

// readings returns position, if it is possible, and then the order of each doubtful link.
func (p *pairing) readings() (all []reading) {
	links := p.doubtful
	// A column that is called an id or an index is meant for pairing, so it rules out the others.
	keys := slices.DeleteFunc(slices.Clone(links), func(l link) bool { return !p.fields.isKey(l.own) })
	if len(keys) > 0 {
		links = keys
	}
	if len(p.answers) == len(p.gold.Items) && (len(keys) == 0 || keys[0].own.countsRows()) {
		position := make([]int, len(p.answers))
		for row := range position {
			position[row] = row
		}
		all = append(all, reading{order: position})
	}
	for _, l := range links {
		all = append(all, reading{l, placesOf(l.gold.values).order(l.own.values)})
	}
	return all
}

// ambiguity words two readings that differ. Only the first can be position.
func (p *pairing) ambiguity(first, second reading) error {
	gold := second.gold
	if first.gold != nil && !first.gold.unnamed {
		gold = first.gold
	}
	meaning, cure := "numbers of the gold's rows", `count them from 0 and call the column "index"`
	switch {
	case gold.role == idRole:
		meaning, cure = "the gold's ids", `call the column "id"`
	case !gold.unnamed:
		meaning, cure = fmt.Sprintf("the values of the gold's column %q", gold.name), `give both columns one name, such as "key"`
	}
	return fault.Inputf("%s: the column %q could hold %s or be another numbering, and the rows pair differently: "+
		"if it holds those, %s; if the rows are in the gold's order, remove the column", p.file.Name, second.own.name, meaning, cure)
}

// contradiction refuses an order under which a shared column has the values of other rows.
func (p *pairing) contradiction(order []int, by *column) error {
	for _, l := range p.links {
		rows := l.moved(order)
		// One changed text may equal another by chance.
		if len(rows) == 0 || l.own == by || len(rows) == 1 && l.gold.holdsTexts() {
			continue
		}
		var moved tally
		for _, row := range rows {
			moved.addIf(true, p.answers[row].line)
		}
		cure := "so the rows are out of order: restore the gold's order, or give each row its id"
		if by != nil {
			cure = fmt.Sprintf("when the rows pair by the column %q: mend or remove whichever of the two is wrong", by.name)
		}
		return fault.Inputf("%s: %d %s are those of other rows of the gold (%s), %s",
			p.file.Name, moved.n, p.valuesOf(l), moved.where(p.file), cure)
	}
	return nil
}

// warnOfChangedTexts counts the file's copies of the gold's texts that differ from them.
func (p *pairing) warnOfChangedTexts(order []int) {
	for _, l := range p.links {
		if !l.named || !l.gold.holdsTexts() {
			continue
		}
		var differ tally
		for row, item := range order {
			if got := l.own.values[row]; item != noItem && got != "" && l.gold.values[item] != "" {
				differ.addIf(got != l.gold.values[item], p.answers[row].line)
			}
		}
		if differ.n > 0 {
			p.file.Warnf("%d %s differ from the gold file's (%s); the rows are paired all the same, and scored against the gold file",
				differ.n, p.valuesOf(l), differ.where(p.file))
		}
	}
}

// valuesOf words what a link's columns hold.
func (p *pairing) valuesOf(l link) string {
	switch {
	case l.gold.role == referenceRole:
		return "reference texts"
	case l.gold.role == inputRole && p.fields.task == Normalize:
		return "posts"
	case l.gold.role == inputRole:
		return "claim texts"
	}
	return fmt.Sprintf("values of the column %q", l.own.name)
}
