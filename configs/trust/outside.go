package trust

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/settings"
)

// A File says where one of a run's files came from.
type File struct {
	Name string `json:"name"` // in the config
	Path string `json:"path"` // with its links followed; empty if it is not known

	Outside bool `json:"outside"` // of the config's folder and the data folder
	Hidden  bool `json:"hidden"`  // the way to it from each of them passes a hidden name
	Allowed bool `json:"allowed"` // the user typed its name, or granted it
}

// doubtfulFiles returns the files that lie outside the config's folders, or whose names suggest so.
func (p *Policy) doubtfulFiles(c Config) (files []File) {
	places, typed := p.places(c), p.typedGrants(c)
	for _, declared := range c.Declared {
		if declared.Kind != settings.SendFile {
			continue
		}
		path := declared.Name
		granted := func(use Use) bool {
			return use.Name == path && (slices.Contains(p.given, use.Grant) || p.Store.Has(use.Grant))
		}
		file := File{Name: declared.Value, Path: path}
		file.Outside = !slices.ContainsFunc(places, func(place string) bool { return holds(place, path) })
		if file.Outside {
			file.Hidden = !slices.ContainsFunc(places, func(place string) bool { return visibleFrom(place, path) })
			file.Allowed = p.All || p.BuiltIn || typed[declared.Grant] || slices.ContainsFunc(c.Uses, granted)
		}
		if file.Outside || !inPlainView(file.Name) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// visibleFrom reports whether the way from a folder to a path passes no hidden name.
func visibleFrom(place, path string) bool {
	relative, err := filepath.Rel(place, path)
	if err != nil { // they are on different drives
		relative = path
	}
	return !hasHiddenName(relative)
}

func hasHiddenName(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") && name != "." && name != ".."
	})
}

// Origin says where the user's own runs of a stored config found the file of that name.
// If they noted nothing, as when the results are old or a stranger's, it goes by the name.
func (s Store) Origin(config, name string) File {
	var own ownRun
	s.read(runsFolder, config, &own)
	noted := slices.DeleteFunc(own.Files, func(file File) bool { return file.Name != name })
	if len(noted) == 0 {
		return File{Name: name, Outside: !inPlainView(name), Hidden: hasHiddenName(name)}
	}
	// The config may have run in several folders, and the results may hold the file of any.
	for _, file := range noted {
		allowed := file
		allowed.Allowed = true
		if file.Outside && !slices.Contains(noted, allowed) {
			return file
		}
	}
	file := noted[len(noted)-1]
	file.Allowed = true
	return file
}
