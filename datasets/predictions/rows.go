package predictions

import (
	"slices"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// gatherAnswers reads the rows and the columns of a prediction file. JSON records need not all
// have the same keys, so they wait until one shows where the predictions are.
func gatherAnswers(file *records.Reader, fields *predictionFields) ([]answer, []*records.Column) {
	var all []answer
	var waiting []records.Row
	columns := records.NewColumnSet(file)
	read := func(row *records.Row) {
		all = append(all, fields.read(row, len(all)))
		columns.Add(row)
	}
	readWaiting := func() {
		fields.choose(file, union(waiting))
		for i := range waiting {
			read(&waiting[i])
		}
		waiting = nil
	}
	for row := range file.Rows() {
		row.CheckCount(len(all) + len(waiting))
		if file.Pairs {
			row = asRecord(row, fields.id)
		}
		if all != nil {
			read(row)
		} else {
			waiting = append(waiting, *row)
			if file.Header == nil && !fields.suffices(row) {
				continue
			}
			readWaiting()
		}
		all[len(all)-1].blanks = file.Blanks
	}
	if waiting != nil && file.Err() == nil {
		readWaiting()
	}
	return all, columns.Columns()
}

// union returns the first row with the fields that only later ones have.
func union(rows []records.Row) *records.Row {
	all := rows[0]
	all.Names, all.Folded, all.Values = slices.Clone(all.Names), slices.Clone(all.Folded), slices.Clone(all.Values)
	seen := map[string]bool{}
	for k, row := range rows {
		for i, name := range row.Folded {
			if k > 0 && !seen[name] && len(all.Names) < records.MaxColumns {
				all.Names = append(all.Names, row.Names[i])
				all.Folded = append(all.Folded, name)
				all.Values = append(all.Values, row.Values[i])
			}
			seen[name] = true
		}
	}
	return &all
}

// asRecord turns a member "ID": {…} of an object into one record. The key is its
// id, unless it has one of its own.
func asRecord(member *records.Row, id records.Field) *records.Row {
	value := member.Values[1]
	if value.Kind == records.Null { // it names no field, so it says nothing of where the predictions are
		value = records.Value{Kind: records.Object}
	}
	if value.Kind != records.Object {
		return member
	}
	if !id.In(records.FoldAll(value.Keys)) {
		value.Keys, value.Items = append(value.Keys, records.IDName), append(value.Items, member.Values[0])
	}
	return member.Within(value, "the prediction")
}
