package predictions

import (
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
)

// byBlankRows pairs a file that has no column to pair by, and not as many rows as the gold.
// In a file of one column, blank rows count as empty predictions if that makes the lengths agree.
func (p *pairing) byBlankRows() ([]*answer, error) {
	have, want, between := len(p.answers), len(p.gold.Items), 0
	for _, a := range p.answers {
		between += a.blanks
	}
	blanks := between + p.file.Blanks
	if !p.fields.oneColumn || want < have+between || want > have+blanks {
		rows := strconv.Itoa(have) + " rows"
		if p.fields.oneColumn && blanks > 0 {
			rows += " and " + strconv.Itoa(blanks) + " blank ones"
		}
		if p.file.Headerless && have == want+1 {
			rows += ` (if the first is a header, call it "prediction")`
		}
		return nil, fault.Inputf("%s has %s but the gold has %d, and there are no ids to pair them by", p.file.Name, rows, want)
	}
	aligned := make([]*answer, 0, want)
	for i, a := range p.answers {
		for above := a.blanks; above > 0; above-- {
			aligned = append(aligned, &answer{line: a.line - above})
		}
		aligned = append(aligned, &p.answers[i])
	}
	for len(aligned) < want {
		aligned = append(aligned, &answer{line: aligned[len(aligned)-1].line + 1})
	}
	return aligned, p.checkRowNames()
}

// checkRowNames refuses rows that are numbered in a column which the header
// leaves out, as R's write.table does. The numbers would be scored as text.
func (p *pairing) checkRowNames() error {
	if !p.fields.oneColumn || p.fields.text == nil || len(p.answers) < 2 {
		return nil
	}
	numbers := new(column)
	for _, a := range p.answers {
		end := strings.IndexAny(a.Text, "\t,;")
		if end < 0 {
			return nil
		}
		numbers.Values = append(numbers.Values, strings.Trim(a.Text[:end], `"`))
	}
	if !numbers.countsRows() {
		return nil
	}
	return fault.Inputf("%s has one column, but each row starts with its number and a delimiter: "+
		"put a header of two names above them, or remove the numbers", p.file.Name)
}
