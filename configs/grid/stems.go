package grid

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// builtIn is the value of a prompt's key that names the built-in prompt.
const builtIn = "built-in"

// withoutBuiltInPrompts removes the prompt keys that name the built-in prompt, which is then used as if none
// were named. Their patterns go too: on an axis, a pattern is meant for the user's prompts beside the built-in one.
func withoutBuiltInPrompts(keys []settings.Key, table Table) Table {
	for _, key := range settings.Applicable(keys, table) {
		if key.Kind != settings.Prompt || table[key.Name] != builtIn {
			continue
		}
		table = maps.Clone(table)
		delete(table, key.Name)
		if _, pattern := models.FormKeyNames(key.Name); strings.HasSuffix(key.Name, "prompt") {
			delete(table, pattern)
		}
	}
	return table
}

// checkNoTwin refuses two variants that have one digest, because a file is a copy of the built-in
// prompt. They would share a cell, although only the built-in prompt is sent with its schema.
func checkNoTwin(one, other *Variant) error {
	for _, a := range one.Axes {
		for _, b := range other.Axes {
			if a.Key == b.Key && (a.Value == builtIn) != (b.Value == builtIn) && (namesFile(one, a) || namesFile(other, b)) {
				return fmt.Errorf("grid.%s: %v and %v have the same text: edit the file, or to try the prompt without its schema, "+
					`use grid.schema = ["built-in", "none"]`, a.Key, a.Value, b.Value)
			}
		}
	}
	return nil
}

// namesFile reports whether the value of an axis is the path of a prompt, or of a file of answers.
func namesFile(v *Variant, axis results.Axis) bool {
	written, isText := axis.Value.(string)
	if !isText {
		return false
	}
	for key, value := range v.Spec.Walk() {
		source, _ := value.(settings.Source)
		if key.Kind == settings.Prompt && source.Name == written || key.Answers && slices.Contains(v.RunFiles, written) {
			return true
		}
	}
	return false
}

// labelFiles labels each such value with the file's stem. A stored run whose axes have no labels is repeated without.
func labelFiles(g *Grid, system *System, variants []*Variant) {
	for _, axis := range system.Axes {
		var labels map[any]string
		for _, v := range variants {
			i := slices.IndexFunc(v.Axes, func(a results.Axis) bool { return a.Key == axis.Key })
			if i < 0 || !namesFile(v, v.Axes[i]) {
				continue
			}
			if labels == nil {
				if g.Options.Repeat != nil && !hasLabels(g.Options.Repeat.Summary) {
					return
				}
				labels = shortestNames(axis.Values)
			}
			v.Axes[i].Label = labels[v.Axes[i].Value]
		}
	}
}

func hasLabels(summary *results.Summary) bool {
	return slices.ContainsFunc(summary.Cells, func(cell results.Cell) bool {
		return slices.ContainsFunc(cell.Axes, func(axis results.Axis) bool { return axis.Label != "" })
	})
}

// shortestNames returns for each path the first of its names that no other path has. Where there is none, the path has to do.
func shortestNames(paths []any) map[any]string {
	names, owners := map[any][]string{}, map[string]int{}
	for _, value := range paths {
		if written, isText := value.(string); isText && names[value] == nil {
			names[value] = namesOf(written)
			for _, name := range names[value] {
				owners[name]++
			}
		}
	}
	shortest := map[any]string{}
	for value, own := range names {
		if i := slices.IndexFunc(own, func(name string) bool { return owners[name] == 1 }); i >= 0 {
			shortest[value] = own[i]
		}
	}
	return shortest
}

// markInPath matches a mark such as {split}, with the hyphen or the like before it.
var markInPath = regexp.MustCompile(`[-_.]?(` + regexp.QuoteMeta(splits.SplitMark) + `|` +
	regexp.QuoteMeta(splits.LanguageMark) + `|` + regexp.QuoteMeta(splits.DatasetMark) + `)`)

// namesOf returns a path's stem, and then the stem after more and more of its folders. Marks such as {split} are left out.
func namesOf(written string) (names []string) {
	unpacked := strings.TrimSuffix(written, ".gz")
	bare := markInPath.ReplaceAllString(strings.TrimSuffix(unpacked, path.Ext(unpacked)), "")
	bare = strings.ReplaceAll(bare, `\`, "/")
	name := ""
	for _, part := range slices.Backward(strings.Split(bare, "/")) {
		if part := strings.Trim(part, "-_."); part != "" {
			name = path.Join(part, name)
			names = append(names, name)
		}
	}
	return names
}
