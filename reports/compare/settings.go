package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// A Setting is one in which two cells differ. A side that lacks it has "".
type Setting struct {
	Key     string `json:"key"`
	System  string `json:"system"`
	Against string `json:"against"`
}

// differingSettings lists the method or the scored file first, then the settings that both cells
// have, then the others. Within these, a short path comes before a long one.
func differingSettings(p *pair, methods []runners.Definition) []Setting {
	first, second := p.system.settings(p.reference.run, methods), p.reference.settings(p.system.run, methods)
	if p.system.isScoredFile() || p.reference.isScoredFile() {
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
		case s.Key == results.MethodParam || s.Key == results.PredictionsParam:
			return -1
		case s.System == "" || s.Against == "":
			return 100 + strings.Count(s.Key, ".")
		}
		return strings.Count(s.Key, ".")
	}
	slices.SortStableFunc(differing, func(a, b Setting) int { return rank(a) - rank(b) })
	return differing
}

// isScoredFile reports whether the command score made the cell. A method may have a key of this name too, but its cells name a method.
func (s *system) isScoredFile() bool {
	params := s.cell().Params
	return params[results.PredictionsParam] != nil && params[results.MethodParam] == nil
}

// settings returns a cell's settings as text. A file that has other content in
// the other run is told apart by its checksum.
func (s *system) settings(other *Run, methods []runners.Definition) map[string]string {
	cell, texts, roles := s.cell(), map[string]string{}, s.roles(methods)
	for key, value := range cell.Params {
		text := results.Axis{Value: value}.Text()
		own, theirs := s.run.checksum(text), other.checksum(text)
		if own != theirs && own != "" && theirs != "" {
			text += fmt.Sprintf(" (SHA-256 %.8s)", own)
		}
		texts[byRole(key, roles, cell.Params)] = text
	}
	if cell.Output != "" {
		texts["output"] = cell.Output
	}
	return texts
}

// roles returns, in order, the keys of the system's own settings that name a model or a retriever.
// If this program does not define its method, any key may.
func (s *system) roles(methods []runners.Definition) []string {
	params := s.cell().Params
	var keys []settings.Key
	for _, method := range methods {
		if string(method.Task) == s.run.Summary.Task && method.Name == params[results.MethodParam] {
			keys = method.Keys
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(params)), func(name string) bool {
		isOther := func(key settings.Key) bool {
			return key.Name == name && key.Kind != settings.Model && key.Kind != settings.Retriever
		}
		return name == results.MethodParam || strings.Contains(name, ".") || slices.ContainsFunc(keys, isOther)
	})
}

// byRole turns "models.llama.temperature" into "model.temperature" if the role
// "model" names llama, so that two models' settings line up.
func byRole(key string, roles []string, params map[string]any) string {
	section, path, _ := strings.Cut(key, ".")
	if section != "models" && section != "retrievers" {
		return key
	}
	for _, role := range roles {
		name, isText := params[role].(string)
		if rest, ok := strings.CutPrefix(path, name+"."); ok && isText {
			return role + "." + rest
		}
	}
	return key
}
