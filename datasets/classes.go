package datasets

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/datasets/records"
)

// addClassNumbers serves a label column that stores numbers and names them, as Hugging Face's ClassLabel does.
// The names are read, so this lets predictions and label_map use the numbers too, unless some name is a number itself.
func (r *itemReader) addClassNumbers(renames map[string]string) {
	var names []string
	for _, column := range slices.Backward(r.columns.field("label", r.label).Names()) {
		if own := r.file.Classes[records.Fold(column)]; own != nil {
			names = own
		}
	}
	if names == nil || slices.ContainsFunc(names, records.IsNumber) {
		return
	}
	aliases := map[string]string{}
	for i, name := range names {
		number := strconv.Itoa(i)
		aliases[number] = name
		if renames[FoldLabel(name)] == "" && renames[number] != "" {
			renames[FoldLabel(name)] = renames[number]
		}
		renames[number] = cmp.Or(renames[FoldLabel(name)], name)
	}
	maps.Copy(aliases, r.aliases)
	r.aliases = aliases
}
