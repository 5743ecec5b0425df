package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
)

// A Setting is one in which two cells differ. A side that lacks it has "".
type Setting struct {
	Key     string `json:"key"`
	System  string `json:"system"`
	Against string `json:"against"`
}

// differingSettings lists first those that both cells have, the shallow before the deep.
func differingSettings(p pair) []Setting {
	first, second := p.system.settings(p.against.run), p.against.settings(p.system.run)
	if first["pred"] != "" || second["pred"] != "" { // nothing is known of the system behind a scored file
		for _, all := range []map[string]string{first, second} {
			maps.DeleteFunc(all, func(key, _ string) bool { return key != "pred" && key != "column" })
		}
	}
	if p.system.run == p.against.run {
		first["dataset"], second["dataset"] = p.system.table(), p.against.table()
	}
	differing := []Setting{}
	for _, key := range lists.AppendNew(slices.Sorted(maps.Keys(first)), slices.Sorted(maps.Keys(second))...) {
		if first[key] != second[key] {
			differing = append(differing, Setting{key, first[key], second[key]})
		}
	}
	rank := func(s Setting) int {
		switch {
		case s.Key == "method" || s.Key == "pred":
			return -1
		case s.System == "" || s.Against == "":
			return 100 + strings.Count(s.Key, ".")
		}
		return strings.Count(s.Key, ".")
	}
	slices.SortStableFunc(differing, func(a, b Setting) int { return rank(a) - rank(b) })
	return differing
}

// settings returns a cell's settings as text. A file that has other content in
// the other run is told apart by its checksum.
func (e *entrant) settings(other *Run) map[string]string {
	cell, texts := e.cell(), map[string]string{}
	for key, value := range cell.Params {
		text := results.Axis{Value: value}.Text()
		if own, theirs := e.run.checksum(text), other.checksum(text); own != theirs && own != "" && theirs != "" {
			text += fmt.Sprintf(" (SHA-256 %.8s)", own)
		}
		texts[byRole(key, cell.Params)] = text
	}
	if cell.Output != "" {
		texts["output"] = cell.Output
	}
	return texts
}

// byRole turns "models.llama.temperature" into "model.temperature" if the key
// "model" names llama, so that two models' settings line up.
func byRole(key string, params map[string]any) string {
	for _, section := range []string{"models.", "retrievers."} {
		if path, ok := strings.CutPrefix(key, section); ok {
			for _, role := range slices.Sorted(maps.Keys(params)) {
				name, isText := params[role].(string)
				if rest, ok := strings.CutPrefix(path, name+"."); ok && isText && !strings.Contains(role, ".") && role != "method" && role != "prompting" {
					return role + "." + rest
				}
			}
		}
	}
	return key
}

func (r *Run) checksum(name string) string {
	if p := r.Summary.Provenance; p != nil {
		if i := slices.IndexFunc(p.Files, func(f results.File) bool { return f.Name == name }); i >= 0 {
			return p.Files[i].SHA256
		}
	}
	return ""
}

// changes tells how later runs differ from the first in what no setting shows.
func changes(runs []*Run) (warnings []string) {
	first := runs[0]
	for _, run := range runs[1:] {
		before, after := first.Summary.Provenance, run.Summary.Provenance
		if before == nil || after == nil {
			continue
		}
		if before.Version != after.Version {
			warnings = append(warnings, fmt.Sprintf("%s was made by claimgrid %s, and %s by %s", first.Dir, before.Version, run.Dir, after.Version))
		}
		for _, file := range after.Files {
			if sum := first.checksum(file.Name); file.Kind == results.DataFile && sum != "" && sum != file.SHA256 {
				warnings = append(warnings, fmt.Sprintf("the file %s had other content in %s than in %s", file.Name, run.Dir, first.Dir))
			}
		}
	}
	return warnings
}
