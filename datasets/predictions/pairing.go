package predictions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// noItem is the place in an order of a row that belongs to no item. An order
// gives, for each row of a prediction file, the place of its item in the gold.
const noItem = -1

// outOfOrder ends the refusal of rows that have nothing but their position to pair by.
const outOfOrder = "so the rows are out of order: restore the gold's order, or give each row its id"

// A pairing finds the item of each row of a prediction file. Rows pair by what
// the file shares with the gold, and by position only if nothing contradicts that.
type pairing struct {
	file    *records.Reader
	fields  *predictionFields
	gold    *datasets.Split
	answers []answer
	columns []*column // all but the predictions

	links, doubtful []link
}

func newPairing(file *records.Reader, fields *predictionFields, all []answer, columns []*records.Column) *pairing {
	p := &pairing{file: file, fields: fields, gold: fields.gold, answers: all}
	for _, c := range columns {
		own := &column{Column: *c}
		if fields.isPrediction(own) || p.gold.IDsWithheld && fields.id.Has(own.Folded) {
			continue
		}
		p.columns = append(p.columns, own)
		for _, l := range fields.linksOf(own) {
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
	if by == nil || by.countsRows() { // any file can count its rows, whatever their order
		if err := cmp.Or(p.refuseMovedLabels(order), p.refuseMovedCopies(order)); err != nil {
			return nil, err
		}
	}
	p.warnOfChangedTexts(order)
	aligned := make([]*answer, len(p.gold.Items))
	var unknown, missing []string
	for row, item := range order {
		if item == noItem {
			unknown = append(unknown, by.Values[row])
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

// order returns the best order and the column that gives it. The column is nil if the rows pair by
// position. Both are nil if no column gives an order and the files differ in length.
func (p *pairing) order() ([]int, *column, error) {
	if l, ok := p.sharedIDs(); ok {
		order, err := p.byID(l.own, l.gold)
		return order, l.own, err
	}
	match := p.byAllShared()
	if match != nil && match.undecided == nil {
		return match.order, match.shared[0].own, nil
	}
	if own, gold := p.unsharedIDs(); own != nil {
		order, err := p.byID(own, gold) // it says what is wrong with them
		return order, own, err
	}
	order, by, err := p.byNumbersOrPosition()
	if match != nil && err == nil && (order == nil || p.contradiction(order, by) != nil) {
		err = match.repeatedValue()
	}
	return order, by, err
}

// sharedIDs returns the link of a column of ids, and prefers one that is called so.
func (p *pairing) sharedIDs() (link, bool) {
	for _, l := range p.links {
		if p.fields.isKey(l.own) && l.gold.IsUnique() {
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

// unsharedIDs returns a column of ids and the gold's column that it should match, if it does
// not match and the files share nothing else. The predictions are then for other items.
func (p *pairing) unsharedIDs() (*column, *goldColumn) {
	if slices.ContainsFunc(p.links, func(l link) bool { return sharesMost(l.own, l.gold) }) ||
		slices.ContainsFunc(p.doubtful, func(l link) bool { return p.fields.isKey(l.own) }) {
		return nil, nil
	}
	for _, own := range p.columns {
		if ids := p.idsMeantBy(own); ids != nil && !p.holdsAlteredIDs(own, ids) {
			return own, ids
		}
	}
	return nil, nil
}

// idsMeantBy returns the gold's ids that a column stands for by its name, or nil.
func (p *pairing) idsMeantBy(own *column) *goldColumn {
	gold := p.fields.goldColumns
	switch namesake := gold.namesake(own); {
	case own.Values == nil, p.fields.isOwnOutput(own), own.isFrameIndex() && own.countsRows():
	case namesake != nil && (namesake.role == idRole || namesake.holdsIDs() && own.looksLikeIDs()):
		return namesake
	case p.fields.index.Has(own.Folded):
		return rowNumberColumn(0, len(p.gold.Items))
	case p.fields.id.Has(own.Folded):
		return gold.ids
	}
	return nil
}

// A candidateOrder is one order that a file's rows may be in.
type candidateOrder struct {
	link  // the link that gives it; empty for the order by position
	order []int
}

// byNumbersOrPosition takes the one order that the shared columns do not contradict.
func (p *pairing) byNumbersOrPosition() ([]int, *column, error) {
	all := p.candidateOrders()
	if len(all) == 0 {
		return nil, nil, nil
	}
	left := slices.DeleteFunc(slices.Clone(all), func(r candidateOrder) bool { return p.contradiction(r.order, r.own) != nil })
	if len(left) == 0 {
		left = all[:1] // the caller reports what contradicts it
	}
	for _, other := range left[1:] {
		if !slices.Equal(other.order, left[0].order) {
			return nil, nil, p.ambiguity(left[0], other)
		}
	}
	return left[0].order, left[0].own, p.checkRowNames()
}

// candidateOrders returns the order by position, if it is possible, and then the order of each doubtful link.
func (p *pairing) candidateOrders() (all []candidateOrder) {
	links := p.doubtful
	// A column that is called an id or an index is meant for pairing, so it rules out the others.
	keys := slices.DeleteFunc(slices.Clone(links), func(l link) bool { return !p.fields.isKey(l.own) })
	if len(keys) > 0 {
		links = keys
	}
	if len(p.answers) == len(p.gold.Items) && (len(keys) == 0 || keys[0].own.countsRows()) {
		all = append(all, candidateOrder{order: p.position()})
	}
	for _, l := range links {
		all = append(all, candidateOrder{l, records.PlacesOf(l.gold.Values).Order(l.own.Values)})
	}
	return all
}

// position returns the order that gives each row the item in its place.
func (p *pairing) position() []int {
	order := make([]int, len(p.answers))
	for row := range order {
		order[row] = row
	}
	return order
}

// ambiguity is the error for two candidate orders that differ. Only the first can be the order by position.
func (p *pairing) ambiguity(first, second candidateOrder) error {
	gold := second.gold
	if first.gold != nil && !first.gold.Unnamed {
		gold = first.gold
	}
	meaning, cure := "numbers of the gold's rows", `count them from 0 and call the column "index"`
	switch {
	case gold.role == idRole:
		meaning, cure = "the gold's ids", `call the column "id"`
	case !gold.Unnamed:
		meaning, cure = fmt.Sprintf("the values of the gold's column %q", gold.Name), `give both columns one name, such as "key"`
	}
	return fault.Inputf("%s: the column %q could hold %s or be another numbering, and the rows pair differently: "+
		"if it holds those, %s; if the rows are in the gold's order, remove the column", p.file.Name, second.own.Name, meaning, cure)
}

// contradiction refuses an order under which a shared column has the values of other rows.
func (p *pairing) contradiction(order []int, by *column) error {
	for _, l := range p.links {
		rows := l.moved(order)
		// One changed text may equal another by chance.
		if len(rows) == 0 || l.own == by || len(rows) == 1 && l.gold.holdsTexts() {
			continue
		}
		cure := outOfOrder
		if by != nil {
			cure = fmt.Sprintf("when the rows pair by the column %q: mend or remove whichever of the two is wrong", by.Name)
		}
		return fault.Inputf("%s: %d %s are those of other rows of the gold (%s), %s",
			p.file.Name, len(rows), p.valuesOf(l), p.linesOf(rows), cure)
	}
	return nil
}

// linesOf says where some rows stand in the file.
func (p *pairing) linesOf(rows []int) string {
	var lines records.Tally
	for _, row := range rows {
		lines.Add(p.answers[row].line)
	}
	return lines.Where(p.file)
}

// warnOfChangedTexts counts the file's copies of the gold's texts that differ from them.
func (p *pairing) warnOfChangedTexts(order []int) {
	for _, l := range p.links {
		if !l.named || !l.gold.holdsTexts() {
			continue
		}
		var differ records.Tally
		for row, item := range order {
			if got := l.own.Values[row]; item != noItem && got != "" && l.gold.Values[item] != "" {
				differ.AddIf(got != l.gold.Values[item], p.answers[row].line)
			}
		}
		if differ.N > 0 {
			p.file.Warnf("%d %s differ from the gold file's (%s); the rows are paired all the same, and scored against the gold file",
				differ.N, p.valuesOf(l), differ.Where(p.file))
		}
	}
}

// valuesOf says what a link's columns hold.
func (p *pairing) valuesOf(l link) string {
	switch l.gold.role {
	case referenceRole:
		return "reference texts"
	case inputRole:
		return cmp.Or(p.fields.shape.Inputs, "claim texts")
	}
	return fmt.Sprintf("values of the column %q", l.own.Name)
}
