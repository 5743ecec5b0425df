package predictions

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
)

// refuseGoldCopy stops a file whose predictions were taken from a column with a
// name that gold has too, such as "label", if they may as well be in another column.
func (p *pairing) refuseGoldCopy(aligned []*answer) error {
	f := p.fields
	if f.label != nil && f.mayBeGold(*f.label) {
		if rival := p.rivalLabels(aligned); rival != nil {
			return p.refuseRival(*f.label, rival)
		}
	}
	if f.text != nil && f.mayBeGold(*f.text) {
		if rival := p.rivalTexts(aligned); rival != nil {
			return p.refuseRival(*f.text, rival)
		}
	}
	return nil
}

func (p *pairing) refuseRival(read records.Field, rival *column) error {
	return fault.Inputf(`%s: %v may be a copy of the gold, with the predictions in %q: `+
		`name their column with %s, or call it "prediction"`,
		p.file.Name, read, rival.Name, columnOption)
}

// rivalLabels returns another column with labels that are not the gold's. If the
// labels that were read are all the gold's, any column that varies is a rival.
func (p *pairing) rivalLabels(aligned []*answer) *column {
	spellings := p.gold.Spellings()
	isGold := func(written func(*answer) string) bool {
		return p.shareOf(aligned, func(a *answer, item datasets.Item) bool {
			return spellings[datasets.FoldLabel(written(a))] == item.Gold.Label
		}) == 1
	}
	copied := isGold(func(a *answer) string { return a.Label })
	for _, c := range p.unexplained(aligned) {
		if c.Values == nil {
			if copied {
				return c
			}
			continue
		}
		labels := p.shareOf(aligned, func(a *answer, _ datasets.Item) bool { return spellings[datasets.FoldLabel(c.Values[a.row])] != "" })
		if (labels >= 0.5 || copied && c.varies()) && !isGold(func(a *answer) string { return c.Values[a.row] }) {
			return c
		}
	}
	return nil
}

// rivalTexts returns another column of texts, if those that were read are mostly the gold's.
func (p *pairing) rivalTexts(aligned []*answer) *column {
	shareOfGold := func(written func(*answer) string) float64 {
		return p.shareOf(aligned, func(a *answer, item datasets.Item) bool {
			return bare(written(a)) == bare(item.Gold.Text)
		})
	}
	others := p.unexplained(aligned)
	if len(others) == 0 || shareOfGold(func(a *answer) string { return a.Text }) <= 0.5 {
		return nil
	}
	for _, c := range others {
		isText := slices.ContainsFunc(c.Values, func(value string) bool { return value != "" && !records.IsNumber(value) })
		if isText && (c.varies() || isProse(c.Values[0])) && shareOfGold(func(a *answer) string { return c.Values[a.row] }) < 1 {
			return c
		}
	}
	return nil
}

// shareOf returns the share of the paired rows that pass a test.
func (p *pairing) shareOf(aligned []*answer, passes func(*answer, datasets.Item) bool) float64 {
	passed, paired := 0, 0
	for i, a := range aligned {
		if a == nil {
			continue
		}
		paired++
		if passes(a, p.gold.Items[i]) {
			passed++
		}
	}
	return float64(passed) / float64(paired)
}

// unexplained returns the columns that neither their names nor the gold account for.
// A system may answer with the input, so a text is not explained by its values alone.
func (p *pairing) unexplained(aligned []*answer) []*column {
	explained := map[*column]bool{}
	for _, l := range slices.Concat(p.links, p.doubtful) {
		explained[l.own] = l.named || !l.gold.holdsTexts()
	}
	ofGold := p.fields.goldNames().Or(frameIndex())
	return slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool {
		if p.fields.goldColumns.namesake(c) != nil && !c.isFrameIndex() && !p.fields.isKey(c) {
			return explained[c] || p.repeatsNamesake(c, aligned)
		}
		return explained[c] || ofGold.Has(c.Folded)
	})
}

// repeatsNamesake reports whether nearly all rows have their items' values of the gold's column with this name.
func (p *pairing) repeatsNamesake(own *column, aligned []*answer) bool {
	namesake := p.fields.goldColumns.namesake(own)
	if own.Values == nil {
		return true
	}
	own.index()
	namesake.index()
	same, paired := 0, 0
	for item, a := range aligned {
		if a == nil {
			continue
		}
		paired++
		if own.keys[a.row] == namesake.keys[item] {
			same++
		}
	}
	return 10*same >= 9*paired
}
