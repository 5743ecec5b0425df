package datasets

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/records"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/settings"
)

// maxLabels bounds a label set. More than that is a column of ids or texts, taken for the labels.
const maxLabels = 5000

// labelKeys returns layoutKeys with the keys of a format that has labels.
func labelKeys(more ...settings.Key) []settings.Key {
	return layoutKeys(append([]settings.Key{
		{Name: "labels", Kind: settings.Texts, Help: "the label set, in place of the format's own"},
		{Name: "label_map", Kind: settings.Table, Help: "a new name for each of the file's labels; labels with the same new name merge"},
		joinReferencesKey(),
	}, more...)...)
}

// labelOf returns a row's label as it is written.
func (r *itemReader) labelOf(row *records.Row) string {
	values := r.values(row, "label", r.label)
	if slices.ContainsFunc(values, func(v records.Value) bool { return len(v.Items) > 1 && v.Kind == records.List }) {
		row.Failf("the label is a list of several, and an item can have only one: keep one, or choose another column with columns.label")
	}
	return strings.TrimSpace(joinValues(row, values, "the label"))
}

// clearMissingLabels empties each label that stands for no value, such as NaN,
// unless the config or the format lists it. It returns what those rows held, by item.
func (r *itemReader) clearMissingLabels(spec *settings.Spec, renames map[string]string) map[int]string {
	listed := map[string]bool{}
	for _, label := range slices.Concat(r.labels, spec.Texts("labels"), slices.Collect(maps.Keys(renames))) {
		listed[FoldLabel(label)] = true
	}
	cleared := map[int]string{}
	for i, item := range r.items {
		if label := item.Gold.Label; label != "" && records.IsNoLabel(label) && !listed[FoldLabel(label)] {
			cleared[i], r.items[i].Gold.Label = label, ""
		}
	}
	return cleared
}

// resolveLabels sets the split's label set and spells each gold label as the set does.
func (r *itemReader) resolveLabels(split *Split, spec *settings.Spec) error {
	renames, err := r.renames(spec)
	if err != nil {
		return err
	}
	r.addClassNumbers(renames)
	rename := func(label string) string {
		if name, ok := renames[FoldLabel(label)]; ok {
			return name
		}
		return label
	}
	cleared := r.clearMissingLabels(spec, renames)
	split.Labels, err = r.labelSet(spec, rename)
	if err != nil {
		return err
	}
	if len(split.Labels) > maxLabels {
		return fault.Inputf("%s has %d distinct labels, such as %s, and the limit is %d: "+
			"if that is the wrong column, name the right one with columns.label",
			r.file.Name, len(split.Labels), records.Quote(split.Labels[0]), maxLabels)
	}
	split.LabelsInferred = r.labels == nil && !spec.Has("labels")
	split.LabelAliases = r.aliasesOf(split, spec, rename)
	if !slices.ContainsFunc(r.items, func(item Item) bool { return item.Gold.Label != "" }) {
		return nil
	}
	spellings, counts := split.Spellings(), map[string]int{}
	for i := range r.items {
		written := r.items[i].Gold.Label
		label, known := spellings[FoldLabel(rename(written))]
		file, line := r.placeOfLabel(i)
		switch {
		case cleared[i] != "":
			file.Failf(line, "the label is missing (%q stands for no value), though other rows have one: "+
				"label the row or remove it, or list %[1]q in the key labels if it is a class", cleared[i])
		case written == "":
			file.Failf(line, "the label is missing, though other rows have one: label the row or remove it")
		case !known:
			file.Failf(line, "%w: mend it, or extend the keys labels or label_map", suggest.Unknown("label", shorten(written), split.Labels))
		}
		if err := file.Err(); err != nil {
			return err
		}
		r.items[i].Gold.Label = label
		counts[label]++
	}
	if split.LabelsInferred {
		r.refuseStrayRow(counts)
	}
	if absent := slices.DeleteFunc(slices.Clone(split.Labels), func(label string) bool { return counts[label] > 0 }); len(absent) > 0 {
		r.file.Warnf("no row is labelled %s, and macro-F1 counts an absent label as zero: "+
			"if the task has no such label, set the key labels", records.Listed(absent))
	}
	return nil
}

// placeOfLabel returns where an item's label is written.
func (r *itemReader) placeOfLabel(item int) (file *records.Reader, line int) {
	if side := r.labelsFrom; side.file != nil {
		return side.file, side.lines[records.Whole(r.items[item].Input.ID)]
	}
	return r.file, r.lines[item]
}

// refuseStrayRow stops a row without a text that would add a class of its own, as a row of totals or units does.
func (r *itemReader) refuseStrayRow(counts map[string]int) {
	if !slices.ContainsFunc(r.items, func(item Item) bool { return !records.IsBlank(item.Input.Text) }) {
		return
	}
	for i, item := range r.items {
		if records.IsBlank(item.Input.Text) && counts[item.Gold.Label] == 1 {
			r.file.Failf(r.lines[i], "the row has no text, and no other row has its label %s: remove it if it holds totals or units, "+
				"or else list the classes in the key labels", records.Quote(item.Gold.Label))
			return
		}
	}
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > 60 {
		return string(runes[:60]) + "…"
	}
	return text
}

// renames maps folded labels by label_map, and the format's aliases likewise.
func (r *itemReader) renames(spec *settings.Spec) (map[string]string, error) {
	renames, table := map[string]string{}, spec.Table("label_map")
	for _, old := range slices.Sorted(maps.Keys(table)) {
		name, ok := table[old].(string)
		if !ok || records.IsBlank(name) {
			return nil, fault.Inputf("key \"label_map.%s\": want a label in quotes, not %v", old, table[old])
		}
		if other, repeated := renames[FoldLabel(old)]; repeated && other != name {
			return nil, fault.Inputf("key \"label_map\": %q is mapped to both %q and %q, since case and spacing do not count", old, other, name)
		}
		renames[FoldLabel(old)] = name
	}
	for alias, label := range r.aliases {
		if name, ok := renames[FoldLabel(label)]; ok {
			label = name
		}
		_, mapped := renames[FoldLabel(alias)]
		if !mapped && !slices.ContainsFunc(spec.Texts("labels"), func(own string) bool { return FoldLabel(own) == FoldLabel(alias) }) {
			renames[FoldLabel(alias)] = label
		}
	}
	return renames, nil
}

// labelSet returns the config's labels, or else the format's, or else those in the file.
func (r *itemReader) labelSet(spec *settings.Spec, rename func(string) string) ([]string, error) {
	if spec.Has("labels") {
		labels := spec.Texts("labels")
		if len(labels) == 0 || len(distinctLabels(labels)) < len(labels) || slices.ContainsFunc(labels, records.IsBlank) {
			return nil, fault.Inputf("key \"labels\": want labels that differ in more than case and spacing, not %s", records.Listed(labels))
		}
		return labels, nil
	}
	var labels []string
	for _, label := range r.labels {
		labels = append(labels, rename(label))
	}
	for _, label := range r.rareLabels {
		if slices.ContainsFunc(r.items, func(item Item) bool { return FoldLabel(item.Gold.Label) == FoldLabel(label) }) {
			labels = append(labels, rename(label))
		}
	}
	if labels != nil {
		return distinctLabels(labels), nil
	}
	// The commonest spelling of each label stands for it.
	counts := map[string]int{}
	for _, name := range spec.Table("label_map") {
		counts[fmt.Sprint(name)] = len(r.items)
	}
	for _, item := range r.items {
		if item.Gold.Label != "" {
			counts[plainNumber(rename(item.Gold.Label))]++
		}
	}
	labels = slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(labels, func(a, b string) int { return counts[b] - counts[a] })
	labels = distinctLabels(labels)
	slices.SortFunc(labels, func(a, b string) int { return strings.Compare(FoldLabel(a), FoldLabel(b)) })
	return labels, nil
}

func distinctLabels(labels []string) (distinct []string) {
	seen := map[string]bool{}
	for _, label := range labels {
		if folded := FoldLabel(label); !seen[folded] {
			seen[folded], distinct = true, append(distinct, label)
		}
	}
	return distinct
}

// aliasesOf returns the renamings that end in the label set, so that predictions may use the old names too.
func (r *itemReader) aliasesOf(split *Split, spec *settings.Spec, rename func(string) string) map[string]string {
	aliases, spellings := map[string]string{}, split.Spellings()
	for _, old := range slices.AppendSeq(slices.Collect(maps.Keys(r.aliases)), maps.Keys(spec.Table("label_map"))) {
		if label, ok := spellings[FoldLabel(rename(old))]; ok && spellings[FoldLabel(old)] == "" {
			aliases[old] = label
		}
	}
	if len(aliases) == 0 {
		return nil
	}
	return aliases
}
