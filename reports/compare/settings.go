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

// differingSettings lists the method or the scored file first, then the settings that both cells
// have, then the others. Within these, a short path comes before a long one.
func differingSettings(p *pair) []Setting {
	first, second := p.system.settings(p.reference.run), p.reference.settings(p.system.run)
	if first[results.PredictionsParam] != "" || second[results.PredictionsParam] != "" {
		// Nothing is known of the system behind a scored file.
		for _, all := range []map[string]string{first, second} {
			maps.DeleteFunc(all, func(key, _ string) bool {
				return key != results.PredictionsParam && key != results.ColumnParam
			})
		}
	}
	if p.system.run == p.reference.run {
		first["dataset"], second["dataset"] = p.system.table(), p.reference.table()
	}
	differing := []Setting{}
	for _, key := range lists.AppendNew(slices.Sorted(maps.Keys(first)), slices.Sorted(maps.Keys(second))...) {
		if first[key] != second[key] {
			differing = append(differing, Setting{key, first[key], second[key]})
		}
	}
	rank := func(s Setting) int {
		switch {
		case s.Key == "method" || s.Key == results.PredictionsParam:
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
func (s *system) settings(other *Run) map[string]string {
	cell, texts := s.cell(), map[string]string{}
	for key, value := range cell.Params {
		text := results.Axis{Value: value}.Text()
		own, theirs := s.run.checksum(text), other.checksum(text)
		if own != theirs && own != "" && theirs != "" {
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
	section, path, _ := strings.Cut(key, ".")
	if section != "models" && section != "retrievers" {
		return key
	}
	for _, role := range slices.Sorted(maps.Keys(params)) {
		name, isText := params[role].(string)
		// The values of these two keys name no model or retriever, though one may have the same name.
		if !isText || strings.Contains(role, ".") || role == "method" || role == "prompting" {
			continue
		}
		if rest, ok := strings.CutPrefix(path, name+"."); ok {
			return role + "." + rest
		}
	}
	return key
}
